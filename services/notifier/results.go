package notifier

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/internal/store"
)

// runText tells how a run ended. Hosts and tools are the agent's text, so they stay
// out of the title.
func runText(name string, run *events.RunFinished) (title string, lines []string) {
	if hosts := listFirst(run.BlockedHosts, endOfHost); hosts != "" {
		lines = append(lines, "It was blocked from "+hosts, "To let it through, choose Allow and run again on the run's page.")
	}
	if tools := listFirst(run.RefusedTools, defang); tools != "" {
		lines = append(lines, "It was refused the use of "+tools)
	}
	lines = append(lines, labelled("Detail", defang(run.Detail))...)
	if run.Recovered() {
		lines = append(lines, "It has recovered, after "+count(run.FailuresBefore, "run")+" that went wrong.")
	} else if run.Repeat {
		lines = append(lines, "The run before it went the same way.")
	}
	if ranUnsandboxed(run) {
		lines = append(lines, notSandboxed)
	}
	return "A run of " + name + " " + endText(run), append(lines, "Agent: "+run.Agent)
}

// endOfHost cuts a long name at its start, since its end says whose it is.
func endOfHost(host string) string {
	if len(host) > maxEntry {
		return "…" + defangHost(host[len(host)-maxEntry+len("…"):])
	}
	return defangHost(host)
}

const notSandboxed = "This run was not sandboxed."

func ranUnsandboxed(run *events.RunFinished) bool {
	return !run.Sandboxed && run.Outcome != events.Unclaimed
}

func endText(run *events.RunFinished) string {
	switch {
	case run.Recovered():
		return "succeeded again"
	case run.Outcome == events.Succeeded && run.Troubled():
		return "was blocked"
	case run.Outcome == events.Succeeded, run.Outcome == events.Failed:
		return string(run.Outcome)
	case run.Outcome == events.TimedOut:
		return "timed out"
	case run.Outcome == events.Unclaimed:
		return "was picked up by nobody"
	}
	return "was " + defang(string(run.Outcome))
}

// runHeading is the line of a summary that a run is counted on.
func runHeading(run *events.RunFinished) string {
	heading := "A run " + endText(run)
	if hosts := listFirst(run.BlockedHosts, endOfHost); hosts != "" {
		heading = strings.TrimSuffix(heading, " was blocked")
		if run.Outcome != events.Succeeded {
			heading += ", and"
		}
		heading += " was blocked from " + hosts
	}
	if ranUnsandboxed(run) {
		heading += ", not sandboxed"
	}
	return heading
}

// wantsRun reports whether a destination that does not list RunFinished hears of a
// run. The event itself says whether it is a repeat or a recovery, so every notifier
// agrees, whenever it starts. A program gets each failure, to count as it likes.
func (d Destination) wantsRun(n notice, run *events.RunFinished) bool {
	wentWrong := run.Outcome != events.Succeeded || run.Troubled()
	switch {
	case n.isResult && run.Outcome == events.Succeeded && (run.Output != nil || !d.forPeople):
		return true
	case d.listed != nil && !n.isResult:
		return false
	case !d.forPeople:
		return wentWrong
	}
	return !run.Repeat && (wentWrong || run.Recovered())
}

// outputToSend returns where the output is, if there is some that the destination gets.
func (n notice) outputToSend() *events.Archive {
	if run, ok := n.Data.(*events.RunFinished); ok && n.isResult {
		return run.Output
	}
	return nil
}

// withOutput adds a run's output to its message, if the destination gets it.
func (n *Notifier) withOutput(ctx context.Context, m message) (message, error) {
	stored := m.about[0].outputToSend()
	if stored == nil {
		return m, nil
	}
	output, err := n.Archives.Get(ctx, *stored)
	if errors.Is(err, store.ErrDamaged) {
		m.lines = append(m.lines, "Its output is no longer stored.")
		return m, nil
	}
	m.output = review.Output(output, skill.EscapeBlock)
	return m, err
}

// linkInOutput is narrower than linkPart, so that prices and versions stay legible: a
// scheme's colon, a dot before what could be a top-level domain, or an IPv4 address.
var linkInOutput = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://|[.。．｡]\pL\pL|\d+\.\d+\.\d+\.\d+`)
})

// outputSection returns the output for a person, in at most limit bytes and with
// nothing that an app would make a link of. Of a failure it keeps the end.
func (m message) outputSection(limit int) string {
	const label = "Output:\n"
	output := strings.Trim(m.output, "\n")
	if strings.TrimSpace(output) == "" {
		return ""
	}
	output = linkInOutput().ReplaceAllStringFunc(output, func(link string) string {
		// In Chinese and Japanese a full stop is followed by the next sentence.
		if after, ok := strings.CutPrefix(link, "。"); ok && len(after) > 2 {
			return link
		}
		return linkPart().ReplaceAllString(link, "[$1$3]$2$4")
	})
	run := m.about[0].Data.(*events.RunFinished)
	return label + review.Excerpt(output, limit-len(label), run.Outcome != events.Succeeded)
}

// bodyAndOutput fits both in limit bytes. The output comes last, so that none of it
// can pass for a line of skillbus's own.
func (m message) bodyAndOutput(limit int) string {
	if m.outputSection(limit) == "" {
		return truncate(m.body(), limit)
	}
	body := truncate(m.body(), limit/2) + "\n\n"
	return body + m.outputSection(limit-len(body))
}
