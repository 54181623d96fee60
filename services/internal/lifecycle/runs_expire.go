package lifecycle

import (
	"iter"
	"maps"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

const (
	// unclaimedAfter is how long triggers wait for a runner before an owner is told.
	unclaimedAfter = 5 * time.Minute
	// remindAfter is the least time between two reports of a skill's unclaimed triggers.
	remindAfter = 24 * time.Hour
)

// Expire closes a claim that is past its deadline, or a trigger that no runner
// has picked up.
func (s *State) Expire(name string, now time.Time) (events.Data, error) {
	if at, ok := s.NextExpiry(name, now); !ok || now.Before(at) {
		return nil, nil
	}
	sk := s.skills[name]
	if run := sk.runs.running(); run != nil {
		const detail = "the runner did not report back by its deadline; the run is not repeated"
		return sk.withoutErasedText(sk.runs.end(run, events.Interrupted, detail, events.Reach{})), nil
	}
	detail := "no runner picked it up; start one for " + sk.Agent + " with skillbus run or serve --wake"
	return sk.runs.end(sk.runs.latest(), events.Unclaimed, detail, events.Reach{}), nil
}

// NextExpiry returns when Expire may next have something to do for a skill.
func (s *State) NextExpiry(name string, _ time.Time) (time.Time, bool) {
	sk := s.skills[name]
	if sk == nil {
		return time.Time{}, false
	}
	if run := sk.runs.running(); run != nil {
		return run.Deadline, true
	}
	run := sk.claimable()
	if run == nil || run.Status != api.RunWaiting || s.Held() != nil {
		return time.Time{}, false
	}
	at := sk.runs.waitingSince.time.Add(unclaimedAfter)
	if run.Cron == "" {
		return later(at, run.fired.time.Add(unclaimedAfter)), true
	}
	if told := sk.runs.lastEnded(); told != nil && told.Status == api.RunUnclaimed {
		at = later(at, told.Finished.Add(remindAfter))
	}
	return at, true
}

// Triggered yields the names of the skills that have ever fired.
func (s *State) Triggered() iter.Seq[string] { return maps.Keys(s.triggered) }
