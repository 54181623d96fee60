package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type approveOptions struct {
	digest, scan                         string
	acceptWarnings, unconfined, rollback bool
}

func approveCommand() *cobra.Command {
	var o approveOptions
	cmd := &cobra.Command{
		Use:   "approve NAME",
		Short: "Approve one version of a skill",
		Long: `Approve one version of a skill, which then reaches its agent and runs on its triggers.

With --digest, that version is approved or none is. Without it, the waiting draft
is shown and you are asked, which needs a terminal.`,
		Example: `  skillbus approve notion-tasks
  skillbus approve notion-tasks --digest 3f9a1c0b7e42 --accept-warnings
  skillbus approve notion-tasks --digest 81d04e6c22af --rollback`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSkill,
		RunE: asOwner(func(ctx context.Context, c *client.Client, args []string) error {
			return o.run(ctx, c, args[0])
		}),
	}
	cmd.Flags().StringVar(&o.digest, "digest", "", "the version that you reviewed: its digest, or the first 8 or more digits")
	cmd.Flags().StringVar(&o.scan, "scan", "", "the `ID` of the scan that you read, if a rescan since then should refuse this")
	cmd.Flags().BoolVar(&o.acceptWarnings, "accept-warnings", false, "accept the scanner's warnings")
	cmd.Flags().BoolVar(&o.unconfined, "unconfined", false, "do not hold the skill to the tools and domains that it declares")
	cmd.Flags().BoolVar(&o.rollback, "rollback", false, "approve a version that was revoked, rejected or replaced")
	return cmd
}

func (o approveOptions) run(ctx context.Context, c *client.Client, name string) error {
	detail, err := c.Show(ctx, name, o.digest)
	if err != nil {
		return err
	}
	if o.digest == "" {
		if err := o.confirm(ctx, c, detail); err != nil {
			return err
		}
	}
	decision := detail.Version.Decide(api.Approve)
	decision.Scan, decision.Unconfined, decision.Rollback = cmp.Or(o.scan, decision.Scan), o.unconfined, o.rollback
	if o.digest == "" {
		decision.Revision = detail.Revision
	}
	if o.acceptWarnings {
		decision.Accept = detail.Version.WarningIDs()
	}
	return decide(ctx, c, detail, decision)
}

// confirm shows the version that is about to be approved, and asks.
func (o *approveOptions) confirm(ctx context.Context, c *client.Client, detail api.Detail) error {
	if !term.IsTerminal(os.Stdin) {
		return invalid(fmt.Errorf("without a terminal, --digest must name the version that you reviewed; see skillbus show %s", detail.Name))
	}
	diff, err := c.Diff(ctx, detail.Name, "", detail.Version.Digest)
	if err != nil {
		return err
	}
	if err := render.Diff(diff); err != nil {
		return err
	}
	fmt.Println()
	render.Version(detail)
	render.VersionInstallWarnings(ctx, c, detail)
	fmt.Println()
	question := "Approve this version?"
	if n := len(detail.Version.Warnings); n > 0 {
		question = "Accept " + term.Count(n, "warning") + " and approve this version?"
	}
	if o.acceptWarnings, err = term.Confirm(ctx, question); err == nil && !o.acceptWarnings {
		err = invalid(errors.New("nothing was approved"))
	}
	return err
}

// decisionFlags names the flag that sets each field of a decision.
var decisionFlags = map[string]string{"accept": "--accept-warnings", "rollback": "--rollback", "reason": "--reason"}

// decide sends a decision and says that it stands.
func decide(ctx context.Context, c *client.Client, detail api.Detail, d api.Decision) error {
	outcome, err := c.Decide(ctx, detail.Name, d)
	if err != nil {
		refusal := api.RefusalOf(err)
		if flag, ok := decisionFlags[refusal.Field]; ok {
			return api.Refuse(refusal.Code, "%s (%s)", refusal.Message, flag)
		}
		return err
	}
	done := map[api.Verb]string{api.Approve: term.Good("approved"), api.Reject: term.Bad("rejected"), api.Revoke: term.Bad("revoked")}
	fmt.Println(done[outcome.Verb], term.Bold(outcome.Name), api.ShortDigest(outcome.Digest))
	if outcome.Verb == api.Approve {
		render.Consequences(detail)
	}
	return nil
}
