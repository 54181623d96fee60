package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type syncOptions struct{ watch, tracked bool }

func syncCommand() *cobra.Command {
	var o syncOptions
	cmd := &cobra.Command{
		Use:   "sync DIR",
		Short: "Make a skills folder hold each approved skill, and no revoked one",
		Long: `Make DIR/<name>/ hold each active skill, byte for byte, and remove revoked ones.
A skill's own files, such as its saved state and .env, stay where they are.

If skillbus import or connect has gated DIR, edits and new skills go to its inbox.
Otherwise edits are moved aside, and other skills are listed as ungated.

With the server away, DIR stays as it is. If the token that filled it is revoked,
its skills are removed, and their own files kept.

Where git tracks the skills in DIR, they are only checked, and nothing is written.
The exit status is then 2 while a revoked skill is still there.`,
		Example: `  skillbus sync ~/.claude/skills
  skillbus sync .agents/skills --watch`,
		Args: cobra.ExactArgs(1),
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			return o.run(ctx, c, args[0])
		}),
	}
	cmd.Flags().BoolVar(&o.watch, "watch", false, "keep the folder up to date until stopped")
	cmd.Flags().BoolVar(&o.tracked, "tracked", false, trackedUsage)
	return cmd
}

const trackedUsage = "from now on, write in DIR although git tracks it, as in a dotfiles repository"

func (o syncOptions) run(ctx context.Context, c *client.Client, dir string) error {
	if o.tracked {
		if err := folder.AllowTracked(dir); err != nil {
			return err
		}
	}
	if o.watch {
		return watchSkills(ctx, c, dir)
	}
	result, err := daemon.SyncOnce(ctx, c, dir, printChange)
	if err != nil {
		return err
	}
	folder.Remember(dir)
	if result.Failed > 0 {
		return fmt.Errorf("%s could not be brought up to date", term.Count(result.Failed, "skill"))
	}
	fmt.Fprintf(os.Stderr, "%s holds %s\n", term.Line(dir), term.Count(result.Active, "approved skill"))
	if result.CheckedOnly {
		fmt.Fprintln(os.Stderr, "It is a project's folder, so it was only checked. If it is your own, as in a dotfiles repository, add --tracked.")
	}
	return nil
}

// watchSkills uploads nothing to someone else's server merely because it was saved.
func watchSkills(ctx context.Context, c *client.Client, dir string) error {
	_, local := serverURL()
	o := daemon.SkillsOptions{Data: datadir.Default(), HoldDrafts: local == "", Submitted: func(r api.Receipt) { render.Receipt(r, false) }}
	o.Report = func(change folder.Change) {
		printChange(change)
		if o.HoldDrafts && (change.Kind == folder.Edited || change.Kind == folder.MovedToInbox) {
			submit := render.Executable() + " submit " + connect.Quote(change.MovedTo)
			fmt.Println("it stays on this machine until you run:", term.Command(term.Line(submit)))
		}
	}
	return daemon.RunAs(ctx, c, "sync", func(ctx context.Context) error { return daemon.WatchSkills(ctx, c, dir, o) })
}

func printChange(change folder.Change) {
	out := os.Stdout
	if change.Err != nil {
		out = os.Stderr
	}
	fmt.Fprintln(out, term.Line(change.String()))
}
