package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/review"
)

func rejectCommand() *cobra.Command {
	cmd := reasonCommand(api.Reject, &cobra.Command{
		Use:   "reject NAME... | --all --reason TEXT",
		Short: "Turn a pending draft down, and tell its agent why",
		Long:  "Turn a pending draft down, and tell its agent why. With no draft, turn down a rollback or a wider grant that waits for a second person.",
		Example: `  skillbus reject notion-tasks --reason "Run it on weekdays only."
  skillbus reject --all --search '#crypto' --reason "We have no use for these."`,
	})
	return withAll(cmd, "reason", bulkOptions{
		action: api.BulkReject, query: api.Query{Status: api.PendingApproval},
		complete: func(b *api.Bulk) { b.Reason = cmd.Flag("reason").Value.String() },
	})
}

func revokeCommand() *cobra.Command {
	return reasonCommand(api.Revoke, &cobra.Command{
		Use:     "revoke NAME... --reason TEXT",
		Short:   "Withdraw the active version from agents, and stop its triggers",
		Example: `  skillbus revoke notion-tasks --reason "We have left Notion."`,
	})
}

// reasonCommand makes cmd a decision against a version, with a reason.
func reasonCommand(verb api.Verb, cmd *cobra.Command) *cobra.Command {
	reason := cmd.Flags().String("reason", "", "why; the agent reads it")
	digest := cmd.Flags().String("digest", "", "refuse unless this is still the version concerned")
	cmd.Args, cmd.ValidArgsFunction = cobra.MinimumNArgs(1), completeSkill
	cmd.PreRunE = func(_ *cobra.Command, names []string) error {
		if *digest != "" && len(names) > 1 {
			return invalid(errors.New("--digest belongs to one skill; give one name with it"))
		}
		return nil
	}
	cmd.RunE = asOwner(forEachName(func(ctx context.Context, c *client.Client, name string) error {
		detail, err := c.ShowRecent(ctx, name, *digest)
		if err != nil {
			return err
		}
		version := detail.Version
		if active, ok := detail.Active(); ok && verb == api.Revoke && *digest == "" {
			version = active
		}
		if verb == api.Reject && *digest == "" && version.Standing != api.Pending && len(detail.Votes) > 0 {
			version, _ = review.VersionOf(detail, detail.Votes[0].Digest)
		}
		decision := version.Decide(verb)
		decision.Reason = *reason
		return decide(ctx, c, detail, decision)
	}))
	return cmd
}
