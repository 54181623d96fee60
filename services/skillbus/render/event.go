package render

import (
	"cmp"
	"encoding/json"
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
	decided := func(d events.Decision) string { return api.ShortDigest(d.Digest) + " by " + d.By }
	var words string
	switch data := e.Data.(type) {
	case *events.SkillCreated:
		words = api.ShortDigest(data.Digest) + " by " + data.Author
	case *events.SkillScanned:
		words = worstWarning(data.Digest, data.Findings)
	case *events.OpinionRecorded:
		words = worstWarning(data.Digest, data.Findings)
	case *events.SkillApproved:
		words = decided(data.Decision)
		if rule := data.Rule; rule != nil {
			words += ", a rule set by " + rule.SetBy
		}
		if data.With != "" {
			words += " and " + data.With
		}
	case *events.UpdatesApproved:
		words = term.Count(len(data.Updates), "update") + " approved by rule"
	case *events.VoteCast:
		words = decided(data.Decision) + ", waiting for a second person"
	case *events.VotesRejected:
		words = decided(data.Decision) + ": " + data.Reason
	case *events.GrantPrepared:
		words = decided(data.Decision) + ": " + fmt.Sprint(data.Grant)
	case *events.GrantChanged:
		words = fmt.Sprintf("%s: added %v, removed %v", decided(data.Decision), data.Added, data.Removed)
	case *events.SkillRejected:
		words = decided(data.Decision) + ": " + data.Reason
	case *events.SkillRevoked:
		words = decided(data.Decision) + ": " + data.Reason
	case *events.SkillErased:
		words = api.ShortDigest(data.Digest) + " by " + data.By + ": " + data.Reason
	case *events.EventsErased:
		words = term.Count(len(data.Stubs), "event")
	case *events.SkillShared:
		words = "by " + data.By
	case *events.SkillUnshared:
		words = "by " + data.By
	case *events.SkillAssigned:
		words = "to " + data.Agent + " by " + data.By
	case *events.TriggerFired:
		words = fmt.Sprintf("for %s, %s, due %s", data.Agent, cmp.Or(data.Cron, "asked for by "+data.By),
			data.ScheduledFor.Local().Format(time.DateTime))
		if data.Missed > 0 {
			words += fmt.Sprintf(", after %d missed", data.Missed)
		}
	case *events.RunStarted:
		words = "by " + data.Agent
		if !data.Sandboxed {
			words += ", not sandboxed"
		}
	case *events.RunFinished:
		words = strings.TrimSpace(string(data.Outcome) + " " + data.Detail)
		words = strings.Join(append([]string{words}, review.Denials(data.BlockedHosts, data.RefusedTools)...), "; ")
	default:
		fields, _ := json.Marshal(data)
		words = string(fields)
	}
	if e.Erased {
		words = api.ShortDigest(events.DigestOf(e.Data)) + ", its text was erased"
	}
	return fmt.Sprintf("%-13s %s %s", term.Line(e.Data.Name()), term.Bold(term.Line(e.Subject)), term.Line(words))
}

func worstWarning(digest string, findings []events.Finding) string {
	if len(findings) == 0 || !findings[0].IsWarning() {
		return api.ShortDigest(digest) + ", no warnings"
	}
	return fmt.Sprintf("%s, flagged: %s:%d: %s", api.ShortDigest(digest), findings[0].File, findings[0].Line, findings[0].Message)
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
