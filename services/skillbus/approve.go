package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

type approveOptions struct {
	digest, scan, note       string
	acceptWarnings, rollback bool
	add, remove              []events.Permission
}

func approveCommand() *cobra.Command {
	var o approveOptions
	var grant grantFlags
	cmd := &cobra.Command{
		Use:   "approve NAME | NAME@DIGEST... | --all",
		Short: "Approve one version of a skill",
		Long: `Approve one version of a skill, which then reaches its agent and runs on its triggers.

With a digest, that version is approved or none is. Without one, the waiting draft
is shown and you are asked, which needs a terminal.

Its grant is what it declares, with your earlier additions and removals. The flags
of skillbus grant edit that.

--all takes the waiting drafts that match and need no reading: no warnings, and nothing new.

Where two people must approve, the first approval is recorded and the draft goes on waiting.`,
		Example: `  skillbus approve notion-tasks
  skillbus approve notion-tasks --digest 3f9a1c0b7e42 --accept-warnings
  skillbus approve notion-tasks --host api.notion.com --secret NOTION_TOKEN
  skillbus approve notion-tasks@3f9a1c0b7e42 github-triage@c07d55e1a9b3
  skillbus approve notion-tasks --digest 81d04e6c22af --rollback
  skillbus approve --all --search data/`,
		SuggestFor:        []string{"rollback"},
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeSkill,
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			o.add, o.remove, err = grant.edits(cmd)
			return cmp.Or(err, o.checkNames(args))
		},
		RunE: asOwner(forEachName(func(ctx context.Context, c *client.Client, arg string) error {
			name, digest, _ := strings.Cut(arg, "@")
			one := o
			one.digest = cmp.Or(digest, o.digest)
			return one.run(ctx, c, name)
		})),
	}
	grant.register(cmd)
	cmd.Flags().StringVar(&o.digest, "digest", "", "the version that you reviewed: its digest, or the first 8 or more digits")
	cmd.Flags().StringVar(&o.scan, "scan", "", "the `ID` of the scan that you read, if a rescan since then should refuse this")
	cmd.Flags().StringVar(&o.note, "note", "", "a `TEXT` for the history, and for the second approver")
	cmd.Flags().BoolVar(&o.acceptWarnings, "accept-warnings", false, "accept the scanner's warnings")
	cmd.Flags().BoolVar(&o.rollback, "rollback", false, "approve a version that was revoked, rejected or replaced")
	return withAll(cmd, "unconfined", bulkOptions{
		action: api.BulkApprove, query: api.Query{Status: api.PendingApproval},
		complete: func(b *api.Bulk) { b.Unconfined = slices.Contains(o.add, policy.Unconfined) },
	})
}

func (o approveOptions) checkNames(args []string) error {
	for _, arg := range args {
		_, digest, hasAt := strings.Cut(arg, "@")
		switch {
		case digest == "" && (hasAt || len(args) > 1):
			return invalid(fmt.Errorf("%q names no version; write each as NAME@DIGEST, with the digest that you reviewed", arg))
		case hasAt && o.digest != "":
			return invalid(errors.New("the digest is given twice; use either NAME@DIGEST or --digest"))
		case o.scan != "" && len(args) > 1:
			return invalid(errors.New("--scan belongs to one version; approve that one by itself"))
		}
	}
	return nil
}

func (o approveOptions) run(ctx context.Context, c *client.Client, name string) error {
	detail, err := c.ShowRecent(ctx, name, o.digest)
	if err != nil {
		return err
	}
	decision := detail.Version.Decide(api.Approve)
	decision.Scan, decision.Rollback = cmp.Or(o.scan, decision.Scan), o.rollback
	decision.Add, decision.Remove, decision.Note = o.add, o.remove, o.note
	if o.digest == "" {
		if err := o.confirm(ctx, c, detail); err != nil {
			return err
		}
		decision.Revision, o.acceptWarnings = detail.Revision, true
	}
	if o.acceptWarnings {
		decision.Accept = detail.Version.WarningIDs()
	}
	return decide(ctx, c, detail, decision)
}

// confirm shows the version that is about to be approved, with its warnings, and asks.
func (o approveOptions) confirm(ctx context.Context, c *client.Client, detail api.Detail) error {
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
	render.GrantChange("will add", "will remove", detail.Grant, policy.With(policy.Without(detail.Grant, o.remove), o.add))
	question := "Approve this version?"
	if n := len(detail.Version.Warnings); n > 0 {
		question = "Accept " + term.Count(n, "warning") + " and approve this version?"
	}
	return mustConfirm(ctx, false, question, "nothing was approved")
}

// decisionFlags names the flag that sets each field of a decision.
var decisionFlags = map[string]string{"accept": "--accept-warnings", "rollback": "--rollback", "reason": "--reason", "note": "--note"}

// withFlag adds to the refusal of a decision the flag that would mend it.
func withFlag(err error) error {
	refusal := api.RefusalOf(err)
	if flag, ok := decisionFlags[refusal.Field]; ok {
		return api.Refuse(refusal.Code, "%s (%s)", refusal.Message, flag)
	}
	return err
}

// decide sends a decision and says that it stands.
func decide(ctx context.Context, c *client.Client, detail api.Detail, d api.Decision) error {
	outcome, err := c.Decide(ctx, detail.Name, d)
	if err != nil {
		return withFlag(err)
	}
	if outcome.AwaitsSecond {
		fmt.Println(term.Warn("waiting for a second approval of"), term.Bold(outcome.Name), api.ShortDigest(outcome.Digest))
		if after, err := c.ShowRecent(ctx, outcome.Name, outcome.Digest); err == nil && len(after.VersionVotes()) > 1 {
			render.Votes(after) // Their grants differ, or they would have carried.
		}
		render.AwaitsSecond(outcome)
		return nil
	}
	if outcome.Verb == api.Reject && detail.Version.Standing != api.Pending {
		fmt.Println(term.Bad("rejected"), "what was proposed for", term.Bold(outcome.Name), api.ShortDigest(outcome.Digest))
		return nil
	}
	done := map[api.Verb]string{api.Approve: term.Good("approved"), api.Reject: term.Bad("rejected"), api.Revoke: term.Bad("revoked")}
	fmt.Println(done[outcome.Verb], term.Bold(outcome.Name), api.ShortDigest(outcome.Digest))
	if outcome.Verb == api.Approve {
		printApprovedGrant(ctx, c, detail, d)
		render.Consequences(detail)
	}
	if outcome.Verb == api.Revoke {
		fmt.Fprintln(os.Stderr, "To see the machines that have yet to confirm it:", term.Command("skillbus fleet "+outcome.Name))
	}
	return nil
}

// printApprovedGrant says how an approval changed what the skill may do. The approval
// stands, so a failure to read it back is only a warning.
func printApprovedGrant(ctx context.Context, c *client.Client, before api.Detail, d api.Decision) {
	active, isUpdate := before.Active()
	if !isUpdate && len(d.Add)+len(d.Remove) == 0 {
		return
	}
	after, err := c.ShowRecent(ctx, before.Name, d.Digest)
	if err != nil {
		fmt.Fprintln(os.Stderr, term.Warn("Its grant could not be read back:"), term.Line(err.Error()))
		return
	}
	render.GrantChange("added", "removed", active.Grant, after.Grant)
	if active.Unconfined && slices.Contains(after.Grant, policy.Unconfined) {
		fmt.Printf("It stays unconfined; to end that: skillbus grant %s --confined\n", before.Name)
	}
}
