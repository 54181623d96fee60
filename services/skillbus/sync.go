package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

func syncCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:   "sync DIR",
		Short: "Make a skills folder hold each approved skill, and no revoked one",
		Long: `Make DIR/<name>/ hold each active skill, byte for byte, and remove revoked ones.

An edited copy is moved aside and the approved one restored. Other folders are
left alone and listed as ungated, unless skillbus import or connect has gated DIR.`,
		Example: `  skillbus sync ~/.claude/skills
  skillbus sync .agents/skills --watch`,
		Args: cobra.ExactArgs(1),
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			if watch {
				return daemon.Run(ctx, func(ctx context.Context) error {
					return daemon.WatchSkills(ctx, c, args[0], "", printChange, func(r api.Receipt) { render.Receipt(r, false) })
				})
			}
			result, err := folder.Sync(ctx, c, args[0], folder.Options{Report: printChange})
			if err != nil {
				return err
			}
			if result.Failed > 0 {
				return fmt.Errorf("%s could not be brought into line", term.Count(result.Failed, "skill"))
			}
			fmt.Fprintf(os.Stderr, "%s holds %s\n", term.Line(args[0]), term.Count(result.Active, "approved skill"))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "keep the folder in line until stopped")
	return cmd
}

func printChange(change folder.Change) {
	out := os.Stdout
	if change.Err != nil {
		out = os.Stderr
	}
	fmt.Fprintln(out, term.Line(change.String()))
}
