// Package render prints skills, events and scan reports on the terminal.
package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Executable is how to run this program again, for commands to paste.
func Executable() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./services/skillbus"
	}
	return cmp.Or(connect.Quote(os.Args[0]), "skillbus")
}

// Waiting says why a command that outlasts the server cannot reach it.
func Waiting(err error) { fmt.Fprintln(os.Stderr, term.Warn("waiting:"), term.Line(err.Error())) }

// Receipt prints what became of one submitted draft.
func Receipt(r api.Receipt, asJSON bool) {
	if asJSON {
		_ = term.PrintJSON([]api.Receipt{r})
	} else {
		fmt.Println(term.Bold(r.Name), StatusLabel(r.Status), api.ShortDigest(r.Digest), remarks(r.Summary, term.Quote))
	}
}

// Refusal prints why the skill at path was refused.
func Refusal(path string, err error) {
	message := err.Error()
	if !strings.HasPrefix(message, path) {
		message = path + ": " + message
	}
	fmt.Fprintln(os.Stderr, term.Bad("refused:"), term.Line(message))
}

// LeftOut names the files that were not uploaded.
func LeftOut(r api.Receipt) {
	if len(r.LeftOut) > 0 {
		fmt.Fprintf(os.Stderr, "%s: left out as local: %s\n", r.Name, term.Line(strings.Join(r.LeftOut, ", ")))
	}
	if i := slices.IndexFunc(r.LeftOut, skill.IsCredential); i >= 0 {
		fmt.Fprintf(os.Stderr, "%s: if %s is no secret and the skill needs it, add the line !%[2]s to the skill's .gitignore\n",
			r.Name, term.Line(r.LeftOut[i]))
	}
}

// Faults prints the store's damage, each with its remedy.
func Faults(to io.Writer, faults []api.Fault) {
	for _, f := range faults {
		fmt.Fprintf(to, "%s: %s\n  %s\n", term.Line(cmp.Or(f.Skill, "log")), term.Line(f.Problem), term.Line(f.Remedy))
	}
}

// Summaries prints one line for each skill.
func Summaries(skills []api.Summary) error {
	width := 0
	for _, s := range skills {
		width = max(width, len(s.Name))
	}
	out := bufio.NewWriter(os.Stdout)
	for _, s := range skills {
		// Padding is added by hand, since colour codes take no room.
		fmt.Fprintf(out, "%-*s  %s%*s  %s  %s\n", width, s.Name,
			StatusLabel(s.Status), len(api.PendingApproval)-len(s.Status), "", api.ShortDigest(s.Digest), remarks(s, term.Fold))
	}
	return out.Flush()
}

// Queue prints waiting drafts, with those of each source's commit under a heading.
// That goes to standard error, so that the list stays one line for each skill.
func Queue(drafts []api.Summary) error {
	for _, group := range review.GroupByCommit(drafts, func(s api.Summary) api.Summary { return s }) {
		if c := group.Commit; c.Hash != "" {
			heading := fmt.Sprintf("%s, commit %s: %s", c.Scope, api.ShortCommit(c.Hash), term.Count(len(group.Rows), "draft"))
			fmt.Fprintln(os.Stderr, term.Bold(term.Line(heading)))
		}
		if err := Summaries(group.Rows); err != nil {
			return err
		}
	}
	return nil
}

// StatusLabel returns a status in its colour.
func StatusLabel(status api.Status) string {
	switch status {
	case api.Approved:
		return term.Good(string(status))
	case api.Rejected:
		return term.Bad(string(status))
	default:
		return term.Warn(string(status))
	}
}

// remarks says what else there is to know of a skill at a glance. A reason comes
// last, through quote.
func remarks(s api.Summary, quote func(string) string) string {
	var all []string
	if s.Standing != api.Erased {
		all = append(all, scanSummary(s.Scanned, s.Warnings))
	}
	if s.AwaitsOpinion {
		all = append(all, term.Warn("waiting for a second opinion"))
	}
	for _, vote := range s.Votes {
		all = append(all, term.Warn(term.Line(review.VoteInWords(vote))))
	}
	if s.TooFewApprovers {
		all = append(all, term.Warn("too few people are eligible to approve it"))
	}
	if s.ActiveDigest != nil && *s.ActiveDigest != s.Digest {
		all = append(all, api.ShortDigest(*s.ActiveDigest)+" is active")
	}
	if s.Status == api.Rejected && s.Standing != api.TurnedDown {
		all = append(all, string(s.Standing))
	}
	if s.Withheld {
		all = append(all, term.Warn("the active version is above the ceiling of "+s.Agent+", which has none"))
	}
	if s.Following != nil {
		all = append(all, term.Line(review.Following(s.Following, time.Local)))
	}
	if d := s.DeletedUpstream; d.Undecided() {
		all = append(all, term.Warn(review.Deletion(*d)+": revoke or keep it"))
	} else if d != nil {
		all = append(all, term.Line(review.Deletion(*d)))
	}
	if s.Unconfined {
		all = append(all, "unconfined")
	}
	if s.Shared {
		all = append(all, "shared")
	}
	if s.Published {
		all = append(all, "published")
	}
	if s.Public {
		all = append(all, "public")
	}
	if s.Damage != "" {
		all = append(all, term.Bad("held back: "+term.Line(s.Damage)))
	}
	if s.Reason != "" {
		all = append(all, "reason: "+quote(s.Reason))
	}
	if update := s.RejectedUpdate; update != nil {
		all = append(all, "update "+api.ShortDigest(update.Digest)+" was rejected: "+quote(update.Reason))
	}
	return strings.Join(all, ", ")
}

func scanSummary(scanned bool, warnings int) string {
	switch {
	case !scanned:
		return "not scanned yet"
	case warnings > 0:
		return term.Bad("flagged with " + term.Count(warnings, "warning"))
	default:
		return "no warnings"
	}
}
