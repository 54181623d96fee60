package lifecycle

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
)

const maxDetail = 500

// Finish closes a run for the runner that claimed it, whatever has become of
// the skill. A run that is already closed stays as it is. The caller stores the
// ending's output, and passes its archive.
func (s *State) Finish(by Principal, name, id string, end api.Ending, output *events.Archive) (events.Data, error) {
	if err := s.Authorize(by, Run, Target{}); err != nil {
		return nil, err
	}
	sk, run, err := s.findRun(by, name, id)
	switch {
	case err != nil:
		return nil, err
	case !slices.Contains([]events.Outcome{events.Succeeded, events.Failed, events.TimedOut, events.Interrupted, events.Stopped}, end.Outcome):
		return nil, api.Refuse(api.Invalid, "%.40q is not an outcome; use succeeded, failed, timed_out, interrupted or stopped", end.Outcome)
	case len(end.Output) > api.MaxOutput:
		return nil, api.Refuse(api.OverLimit, "a run's output may have %d bytes; send its start and its end", api.MaxOutput)
	case run.Runner == "" || run.Runner != end.Runner:
		return nil, api.Refuse(api.Conflict, "the runner %.80q has not claimed this run of %s", end.Runner, name)
	case run.Status != api.RunRunning:
		return nil, nil
	}
	detail, _, _ := strings.Cut(end.Detail, "\n")
	finished := sk.runs.end(run, end.Outcome, cutBytes(detail, maxDetail), cleanReach(end.Reach))
	finished.Output, finished.BlockedPorts = output, blockedPorts(end.BlockedHosts)
	return sk.withoutErasedText(finished), nil
}

// end returns the event that closes a run. It says how the run compares with those
// before it, so that no reader needs them, and they can be trimmed.
func (r *runs) end(closing *run, outcome events.Outcome, detail string, reach events.Reach) *events.RunFinished {
	now := &events.RunFinished{
		Run: closing.ID, Digest: closing.Digest, Agent: closing.Agent, Outcome: outcome, Detail: detail,
		Reach: reach, Sandboxed: closing.Sandboxed,
	}
	before := r.lastEnding()
	if before == nil {
		return now
	}
	if before.Troubled() {
		now.FailuresBefore = before.FailuresBefore + 1
	} else if before.Outcome == events.Stopped {
		now.FailuresBefore = before.FailuresBefore
	}
	// Unclaimed is recorded only once a day, as a reminder.
	now.Repeat = now.Troubled() && outcome != events.Unclaimed && isSameEnding(before, now)
	return now
}

func (r *runs) lastEnding() *events.RunFinished {
	if previous := r.last(func(run *run) bool { return run.ended != nil }); previous != nil {
		return previous.ended
	}
	return nil
}

func isSameEnding(a, b *events.RunFinished) bool {
	return a.Outcome == b.Outcome && a.Detail == b.Detail && a.Digest == b.Digest && a.Agent == b.Agent &&
		slices.Equal(a.BlockedHosts, b.BlockedHosts) && slices.Equal(a.RefusedTools, b.RefusedTools)
}

// LastOutput returns where the output of a skill's last run is. Its size is 0 if there is none.
func (s *State) LastOutput(name string) events.Archive {
	if sk := s.skills[name]; sk != nil {
		if last := sk.runs.lastEnding(); last != nil && last.Output != nil {
			return *last.Output
		}
	}
	return events.Archive{}
}

// ConfirmRepeat takes back a Repeat if the command gave another cause than in the run
// before: most fail with the same status, whatever went wrong. Other runs end in an
// agent's own prose, which is never the same twice.
func ConfirmRepeat(finished *events.RunFinished, outputBefore, output []byte) {
	if finished.Outcome == events.Failed && len(finished.BlockedHosts)+len(finished.RefusedTools) == 0 {
		finished.Repeat = finished.Repeat && slices.Equal(lastWords(outputBefore), lastWords(output))
	}
}

// lastWords returns the last line that is not the runner's own, less the words that have
// a digit, such as times and IDs.
func lastWords(output []byte) []string {
	for _, line := range slices.Backward(strings.Split(string(output), "\n")) {
		words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) })
		if len(words) > 0 && words[0] != "skillbus:" {
			return words
		}
	}
	return nil
}

const maxToolLength = 120

// cleanReach bounds a runner's report, in which the agent chose every word. An
// entry that cannot be read still counts, so that a refusal never goes unseen.
func cleanReach(reach events.Reach) events.Reach {
	return events.Reach{
		ReachedHosts: cleanList(reach.ReachedHosts, cleanHost),
		BlockedHosts: cleanList(reach.BlockedHosts, cleanHost),
		RefusedTools: cleanList(reach.RefusedTools, cleanTool),
	}
}

// blockedPorts keeps the entries in which a runner gave a loopback address its port.
func blockedPorts(entries []string) []string {
	targets := cleanList(entries, func(text string) string {
		if target, ok := policy.Target(text); ok && target != cleanHost(text) {
			return target
		}
		return ""
	})
	return slices.DeleteFunc(targets, func(target string) bool { return target == "" })
}

func cleanList(entries []string, clean func(string) string) (kept []string) {
	for _, entry := range entries[:min(len(entries), events.MaxReach)] {
		kept = append(kept, clean(entry))
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

func cleanHost(text string) string {
	if host, ok := policy.HostName(text); ok {
		return host
	}
	return events.Unreadable
}

func cleanTool(text string) string {
	if tool := cutBytes(skill.EscapeLine(strings.TrimSpace(text)), maxToolLength); tool != "" {
		return tool
	}
	return events.Unreadable
}

// cutBytes keeps at most limit bytes of text, and only whole characters.
func cutBytes(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
