package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/render"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// A longer diff is listed by file and printed on request, lest it push itself
// out of the terminal's scrollback.
const (
	reviewDiffLines = 600
	reviewDiffBytes = 64 << 10
)

func reviewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "review [NAME...]",
		Short: "Walk through the drafts that wait, and decide on each",
		Long: `Walk through the drafts that wait, and decide on each.

For each you see what changed, what it asks for and the scanner's warnings.
A decision holds only for the version and the scan that were shown.`,
		Example: `  skillbus review
  skillbus review notion-tasks`,
		ValidArgsFunction: completeSkill,
		RunE:              asOwner(reviewQueue),
	}
}

func reviewQueue(ctx context.Context, c *client.Client, names []string) error {
	if !term.IsTerminal(os.Stdin) {
		return invalid(errors.New("review asks questions, and there is no terminal to ask on; scripts use skillbus approve NAME --digest D"))
	}
	me, err := c.Me(ctx)
	if err != nil {
		return err
	}
	if !me.Role.Decides() {
		return invalid(errors.New("this is not an owner's token, nor a reviewer's; unset SKILLBUS_TOKEN to be asked for one"))
	}
	drafts, err := draftsToReview(ctx, c, me, names)
	if err != nil {
		return err
	}
	for i, draft := range drafts {
		title := fmt.Sprintf("%d of %d: %s", i+1, len(drafts), draft.Name)
		if commit := review.CommitOf(draft); commit.Hash != "" {
			title += ", commit " + api.ShortCommit(commit.Hash)
		}
		fmt.Printf("\n%s\n", term.Bold("── "+term.Line(title)+" ──"))
		if err := reviewDraft(ctx, c, draft.Name); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	fmt.Println("No more drafts to review.")
	return nil
}

// draftsToReview returns the named drafts, or else all that me has not approved: those
// of one commit together, and last those that a rule will approve.
func draftsToReview(ctx context.Context, c *client.Client, me api.Token, names []string) (drafts []api.Summary, err error) {
	if len(names) > 0 {
		for _, name := range names {
			drafts = append(drafts, api.Summary{Name: name})
		}
		return drafts, nil
	}
	waiting, err := c.List(ctx, api.Query{Status: api.PendingApproval})
	var byRule []api.Summary
	for _, group := range review.GroupByCommit(waiting, func(s api.Summary) api.Summary { return s }) {
		for _, draft := range group.Rows {
			isMine := func(vote api.Vote) bool { return vote.By == me.Name && vote.Digest == draft.Digest }
			switch {
			case slices.ContainsFunc(draft.Votes, isMine):
				fmt.Printf("%s has your approval, and waits for a second person.\n", term.Line(draft.Name))
			case draft.Following.NeedsNobody():
				byRule = append(byRule, draft)
			default:
				drafts = append(drafts, draft)
			}
		}
	}
	if err != nil {
		return nil, err
	}
	deleted, err := deletionsToReview(ctx, c)
	return slices.Concat(deleted, drafts, byRule), err
}

// reviewDraft shows a draft again whenever a decision finds that it has changed.
// It returns io.EOF if the owner quits.
func reviewDraft(ctx context.Context, c *client.Client, name string) error {
	for {
		detail, err := c.ShowRecent(ctx, name, "")
		if err != nil {
			return err
		}
		if detail.DeletedUpstream.Undecided() {
			return reviewDeletion(ctx, c, detail)
		}
		if detail.Version.Standing != api.Pending {
			fmt.Printf("%s is %s, and has no draft that waits.\n", detail.Name, detail.Version.Standing)
			return nil
		}
		diff, err := c.Diff(ctx, name, "", detail.Version.Digest)
		if api.CodeOf(err) == api.Unavailable {
			// One damaged archive must not block the review of the drafts after it.
			fmt.Fprintln(os.Stderr, term.Warn("Skipped:"), term.Line(err.Error()))
			return nil
		}
		if err != nil {
			return err
		}
		if err := reviewChanges(diff); err != nil {
			return err
		}
		render.Version(detail)
		render.VersionInstallWarnings(ctx, c, detail)
		err = reviewAsk(ctx, c, detail, diff)
		if api.CodeOf(err) != api.Conflict {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s %s\n", term.Warn("Nothing was decided:"), term.Line(err.Error()))
		if _, err := term.Ask(ctx, "Press Enter to see it as it is now. "); err != nil {
			return err
		}
	}
}

func reviewChanges(diff api.Diff) error {
	defer fmt.Println()
	var lines, bytes int
	for _, file := range diff.Files {
		lines, bytes = lines+strings.Count(file.Unified, "\n"), bytes+len(file.Unified)
	}
	if lines <= reviewDiffLines && bytes <= reviewDiffBytes {
		return render.Diff(diff)
	}
	for _, file := range diff.Files {
		fmt.Println(file.Change, term.Line(file.Path), term.Dim(file.Note))
	}
	fmt.Println(term.Warn(fmt.Sprintf("The diff is long (%s) and has not been shown: d prints it, and d PATH one file of it.",
		term.Count(lines, "line"))))
	return nil
}

func reviewAsk(ctx context.Context, c *client.Client, detail api.Detail, diff api.Diff) error {
	fmt.Println()
	if detail.Forbidden != "" {
		fmt.Println(term.Warn(term.Line(detail.Forbidden)))
	}
	grant, note := detail.Grant, ""
	if votes := detail.VersionVotes(); len(votes) > 0 {
		last := votes[len(votes)-1]
		grant = last.Grant
		render.GrantChange("to agree with "+term.Line(last.By)+", this will add", "to agree with "+term.Line(last.By)+", this will remove",
			detail.Grant, grant)
	}
	if review.AllowsNothing(grant) {
		fmt.Println(term.Dim("It gets no tool and no host, unless you edit its grant or approve it unconfined."))
	}
	for {
		fmt.Fprintln(os.Stderr, "[a]pprove, approve [u]nconfined, edit [g]rant, [n]ote, [r]eject, [d]iff, [c]hecklist, [h]istory, [s]kip, [q]uit")
		answer, err := term.Ask(ctx, "> ")
		if err != nil {
			return err
		}
		var decision *api.Decision
		switch word, rest, _ := strings.Cut(answer, " "); strings.ToLower(word) {
		case "a", "approve":
			decision, err = reviewApproval(ctx, detail, grant)
		case "u", "unconfined":
			decision, err = reviewApproval(ctx, detail, policy.With(grant, []events.Permission{policy.Unconfined}))
		case "g", "grant":
			grant, err = reviewGrant(ctx, detail, grant)
		case "n", "note":
			note, err = term.Ask(ctx, "Note to go with your approval: ")
		case "r", "reject":
			decision, err = reviewRejection(ctx, detail)
		case "d", "diff":
			err = reviewDiff(diff, strings.TrimSpace(rest))
		case "c", "checklist":
			err = reviewChecklist(ctx, c, detail)
		case "h", "history":
			render.History(detail)
		case "s", "skip":
			return nil
		case "q", "quit":
			return io.EOF
		}
		if decision != nil {
			if decision.Verb == api.Approve {
				decision.Note = note
			}
			err = decide(ctx, c, detail, *decision)
		}
		if code := api.CodeOf(err); code == api.Forbidden || code == api.Invalid {
			fmt.Fprintln(os.Stderr, term.Bad(term.Line(err.Error())))
		} else if decision != nil || err != nil {
			return err
		}
	}
}

// reviewApproval returns nil if the owner answers no.
func reviewApproval(ctx context.Context, detail api.Detail, grant []events.Permission) (*api.Decision, error) {
	d := detail.Version.Decide(api.Approve)
	d.Rollback, d.Revision = detail.Version.Rollback, detail.Revision
	d.Add, d.Remove = policy.Without(grant, detail.Grant), policy.Without(detail.Grant, grant)
	if d.Rollback {
		if sure, err := term.Confirm(ctx, "These files were turned down before. Approve them all the same?"); !sure {
			return nil, err
		}
	}
	for _, f := range detail.Findings {
		if !f.IsWarning() {
			continue
		}
		render.Finding(f, detail)
		if accepted, err := term.Confirm(ctx, "Accept this warning?"); !accepted {
			return nil, err
		}
		d.Accept = append(d.Accept, f.ID)
	}
	return &d, nil
}

func reviewRejection(ctx context.Context, detail api.Detail) (_ *api.Decision, err error) {
	d := detail.Version.Decide(api.Reject)
	d.Reason, err = term.Ask(ctx, "Reason, which the agent reads (leave it empty to go back): ")
	if d.Reason == "" {
		return nil, err
	}
	return &d, nil
}

func reviewDiff(diff api.Diff, path string) error {
	if path == "" {
		return render.Diff(diff)
	}
	for _, file := range diff.Files {
		if file.Path == path {
			return render.Diff(api.Diff{Files: []api.FileChange{file}})
		}
	}
	return api.Refuse(api.Invalid, "%q is not among the changed files", path)
}

func reviewChecklist(ctx context.Context, c *client.Client, detail api.Detail) error {
	bundle, err := c.Download(ctx, detail.Name, detail.Version.Digest)
	if err != nil {
		return err
	}
	for _, check := range review.Checklist(bundle, detail) {
		fmt.Printf("  %-8s %s\n", check.Outcome, check.Title)
		for _, message := range check.Messages {
			fmt.Printf("  %-8s %s\n", "", term.Dim(term.Line(message.Text)))
		}
	}
	return nil
}
