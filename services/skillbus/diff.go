package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

func diffCommand() *cobra.Command {
	var from, to string
	cmd := &cobra.Command{
		Use:   "diff NAME",
		Short: "Show what the waiting draft changes in the active version",
		Long: `Show what the waiting draft changes in the active version.

If no version is active, every line is new. If no draft waits, it shows what
the active version changed.`,
		Example: `  skillbus diff notion-tasks
  skillbus diff notion-tasks --from 3f9a1c0b7e42 --to 81d04e6c22af`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asAgent(func(ctx context.Context, c *client.Client, args []string) error {
			diff, err := c.Diff(ctx, args[0], from, to)
			if err != nil {
				return err
			}
			return render.Diff(diff)
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "the `DIGEST` to compare with")
	cmd.Flags().StringVar(&to, "to", "", "the `DIGEST` to show the changes of")
	return cmd
}
