package render

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Version prints what a version asks for and what the scanner found.
func Version(d api.Detail) {
	v, m := d.Version, d.Version.Manifest
	fmt.Println(term.Bold(d.Name), StatusLabel(d.Status), remarks(d.Summary, term.Quote))
	if current, _ := review.VersionOf(d, d.Digest); current.Digest != v.Digest {
		fmt.Println(" ", term.Warn(fmt.Sprintf("That is version %d. Below is version %d, which is %s.", current.Number, v.Number, v.Standing)))
	}
	fmt.Printf("  %s\n\n", term.Line(m.Description))
	printFacts(d)
	field := func(label, value string) {
		fmt.Printf("  %s %s\n", term.Dim(fmt.Sprintf("%-11s", label)), term.Line(value))
	}
	field("Version", fmt.Sprintf("%d, %s, %s, by %s", v.Number, v.Standing, term.Count(v.Files, "file"), v.Author))
	field("Digest", v.Digest)
	if v.Origin != nil {
		field("Origin", review.Origin(*v.Origin))
	}
	if v.Reason != "" && v.Reason != d.Reason {
		fmt.Printf("  %s %s\n", term.Dim(fmt.Sprintf("%-11s", "Reason")), term.Quote(v.Reason))
	}
	if v.Standing == api.Erased {
		return
	}
	switch {
	case !d.Unassigned:
		field("Belongs to", d.Agent)
	case d.Shared || d.Published:
		field("Belongs to", d.Agent+"; it has no agent of its own, so its triggers wake nobody")
	default:
		field("Belongs to", d.Agent+", which is not an agent with a working token; see skillbus assign, share or publish")
	}
	field("Ceiling", m.Ceiling)
	if news := review.NewsInWords(d.News); len(news) > 0 {
		baseline, _ := review.VersionOf(d, d.Baseline)
		fmt.Println(" ", term.Warn(fmt.Sprintf("New since version %d: %s", baseline.Number, term.Line(strings.Join(news, ", ")))))
	}
	Consequences(d)
	fmt.Println()
	Grant(d)
	Votes(d)
	if len(d.Findings) > 0 {
		fmt.Println("\n" + term.Bold("Findings"))
	}
	for _, f := range d.Findings {
		Finding(f, d)
	}
	if unlisted := review.Unlisted(d); unlisted != "" {
		fmt.Println(" ", term.Warn(unlisted))
	}
}

// printFacts prints what the scanner saw the version do, each at its line.
func printFacts(d api.Detail) {
	facts := review.Facts(d)
	for _, group := range facts {
		label := group.Label
		for _, use := range group.Uses {
			note := ""
			if !use.Declared {
				note = " [not declared]"
			}
			at := term.Line(fmt.Sprintf("%s:%d", use.File, use.Line))
			fmt.Printf("  %s %s%s  %s\n", term.Dim(fmt.Sprintf("%-11s", label)), term.Line(use.Name), note, term.Dim(at))
			label = ""
		}
	}
	if len(facts) > 0 {
		fmt.Println()
	}
}

// Consequences warns of what approving the version takes away.
func Consequences(d api.Detail) {
	if warning := review.OtherOrigin(d); warning != "" {
		fmt.Println(" ", term.Warn(term.Line(warning)))
	}
	if warning := review.Undoes(d); warning != "" {
		fmt.Println(" ", term.Warn(warning))
	}
	for _, sentence := range review.Exclusions(d.Excluded, d.Version.Manifest.Ceiling) {
		fmt.Println(" ", term.Warn(term.Line(sentence)))
	}
}

// Finding prints one finding, and says if it is new or was accepted before.
func Finding(f events.Finding, d api.Detail) {
	severity, note := term.Dim(f.Severity), ""
	if f.IsWarning() {
		severity = term.Bad(f.Severity)
	}
	if review.AcceptedBefore(d, f) {
		note = " (accepted in the active version)"
	} else if review.IsNew(d, f) {
		note = " (new)"
	}
	fmt.Printf("  %s %s:%d: %s %s\n", severity, term.Line(f.File), f.Line, term.Line(f.Message), term.Dim("["+term.Line(f.Rule)+"]"+note))
	if f.Excerpt != "" {
		fmt.Println("    >", term.Line(f.Excerpt))
	}
	if f.Remedy != "" && f.IsWarning() {
		fmt.Println("   ", term.Dim(term.Line(f.Remedy)))
	}
}

// History prints a skill's events.
func History(d api.Detail) {
	fmt.Println("\n" + term.Bold("History"))
	if d.Omitted > 0 {
		fmt.Println(" ", term.Dim(fmt.Sprintf("Without %s; see skillbus show %s --all", term.Count(d.Omitted, "earlier event"), d.Name)))
	}
	for _, e := range d.History {
		line := fmt.Sprintf("%-13s %-12s", e.Event, api.ShortDigest(e.Digest))
		if e.By != "" {
			line += " by " + e.By
		}
		line = term.Line(line)
		if e.Note != "" {
			line += " (" + term.Fold(e.Note) + ")"
		}
		fmt.Println(" ", term.Dim(e.Time.Local().Format(time.DateTime)), line)
	}
}

// Diff prints a diff in colour.
func Diff(diff api.Diff) error {
	out := bufio.NewWriter(os.Stdout)
	for _, file := range diff.Files {
		fmt.Fprintln(out, term.Bold(file.Change+" "+term.Line(file.Path)), file.Note)
		for line := range strings.Lines(term.Block(file.Unified)) {
			switch line = strings.TrimSuffix(line, "\n"); {
			case strings.HasPrefix(line, "+"):
				line = term.Good(line)
			case strings.HasPrefix(line, "-"):
				line = term.Bad(line)
			case strings.HasPrefix(line, "@"):
				line = term.Dim(line)
			}
			fmt.Fprintln(out, line)
		}
	}
	return out.Flush()
}

// Votes prints the approvals of d's version that wait for a second person.
func Votes(d api.Detail) {
	votes := d.VersionVotes()
	if len(votes) > 0 {
		fmt.Println(term.Bold("Waiting for a second person"))
	}
	for _, vote := range votes {
		line := vote.By + " approved the default grant"
		if edits := review.GrantDifference(d.Grant, vote.Grant); edits != "" {
			line = vote.By + " approved a grant that " + edits
		}
		line = term.Line(line)
		if vote.Note != "" {
			line += "; note: " + term.Quote(vote.Note)
		}
		fmt.Println(" ", line)
	}
}

// AwaitsSecond says that a decision has put nothing in force yet.
func AwaitsSecond(o api.Outcome) {
	fmt.Fprintln(os.Stderr, "Nothing changes until a second person approves the same version, scan and grant.")
	if o.TooFewApprovers {
		fmt.Fprintln(os.Stderr, term.Warn(review.TooFewApprovers))
	}
}
