package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// EventLine puts an event in one line of words.
func EventLine(e events.Event) string {
	d, _ := review.Describe(e)
	words := d.Object
	if by := events.ActorOf(e.Data); by != "" {
		words += " by " + by
	}
	if words != "" && d.Note != "" {
		words += ": "
	}
	words = strings.TrimSpace(words + d.Note)
	return fmt.Sprintf("%-13s %s %s", term.Line(e.Data.Name()), term.Bold(term.Line(e.Subject)), term.Fold(words))
}

// RunLine returns a run's skill and status.
func RunLine(run api.Run) string { return term.Line(run.Skill) + ": " + RunStatus(run) }

// RunStatus returns a run's status, duration and detail, and all else that an owner
// should know of it.
func RunStatus(run api.Run) string {
	status := strings.ReplaceAll(string(run.Status), "_", " ")
	if run.Status == api.RunSucceeded {
		status = review.RunLabel(run)
	}
	if !run.Started.IsZero() && !run.Finished.IsZero() {
		status += " after " + run.Finished.Sub(run.Started).Round(10*time.Millisecond).String()
	}
	if run.Detail != "" {
		status += ": " + run.Detail
	}
	clauses := slices.Concat([]string{status}, review.Denials(run.BlockedHosts, run.RefusedTools), review.TimesNotRun(run))
	if run.Unsandboxed() {
		clauses = append(clauses, "not sandboxed")
	}
	return term.Line(strings.Join(clauses, "; "))
}

// RunOutput makes a command's output harmless, and whole lines.
func RunOutput(output []byte) string {
	if len(output) == 0 {
		return ""
	}
	return strings.TrimSuffix(review.Output(output, term.Block), "\n") + "\n"
}

// AllowHint tells how to let a run through to the hosts that it was blocked from.
// Their names stay out of the command, since the agent chose them.
func AllowHint(run api.Run) string {
	if len(run.BlockedHosts) == 0 {
		return ""
	}
	return "If you trust a blocked host, an owner can allow it with: skillbus grant " + term.Line(run.Skill) + " --host HOST\n"
}
