package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// quickDownload is the largest version whose files show reads unasked.
const quickDownload = 4 << 20

func showCommand() *cobra.Command {
	var digest string
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:   "show NAME",
		Short: "Show what a skill asks for, its findings and its history",
		Example: `  skillbus show notion-tasks
  skillbus show notion-tasks --digest 3f9a1c0b7e42 --json`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			show := c.ShowRecent
			if asJSON || all {
				show = c.Show
			}
			detail, err := show(ctx, args[0], digest)
			if err != nil {
				return err
			}
			if asJSON {
				return term.PrintJSON(detail)
			}
			render.Version(detail)
			if all || detail.ArchiveSize <= quickDownload {
				render.VersionInstallWarnings(ctx, c, detail)
			} else {
				fmt.Println("\n" + term.Dim("It is large, so what may break once it is installed is checked only with --all."))
			}
			render.History(detail)
			return nil
		}),
	}
	cmd.Flags().StringVar(&digest, "digest", "", "the version to show, in place of the waiting or active one")
	cmd.Flags().BoolVar(&all, "all", false, "print all of a long history, and check the files of a large skill")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
