package lifecycle

import (
	"slices"
	"strings"
	"unicode"

	"github.com/skillbus/skillbus/events"
)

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
