package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/render"
)

func submitCommand() *cobra.Command {
	var watch, noWait, asJSON bool
	var agent, scope string
	cmd := &cobra.Command{
		Use:   "submit PATH...",
		Short: "Submit every skill at or under each path for approval",
		Long: `Submit every skill at or under each path, and wait for the scans.

One refusal does not stop the rest. The exit status is 0 if all were taken,
flagged or not.`,
		Example: `  skillbus submit ./notion-tasks
  skillbus submit ~/drafts --watch
  skillbus submit ./library --agent builder   # as an owner, for an agent`,
		Args: cobra.MinimumNArgs(1),
		RunE: asAgent(func(ctx context.Context, c *client.Client, paths []string) error {
			options := api.SubmitOptions{Wait: !noWait, Agent: agent, Scope: scope}
			if err := pathsExist(paths); err != nil {
				return err
			}
			if watch {
				return daemon.RunAs(ctx, c, "submit", func(ctx context.Context) error {
					return daemon.WatchInbox(ctx, c, paths, options, func(r api.Receipt) { render.Receipt(r, asJSON) })
				})
			}
			batch, err := submitAll(ctx, c, paths, options)
			if err != nil && len(batch.accepted) == 0 {
				return err
			}
			batch.recordConnectedOrigins()
			return cmp.Or(batch.print(asJSON), err, batch.status(options))
		}),
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "keep watching, and submit each skill that changes")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "do not wait for the scans")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().StringVar(&agent, "agent", "", "the `NAME` of the agent that new skills belong to: your own, or as an owner any")
	cmd.Flags().StringVar(&scope, "scope", "", "submit into this `SCOPE`, as SCOPE/NAME")
	return cmd
}
