package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
)

const (
	// runsKept is how many of a skill's runs the state remembers.
	runsKept = 20
	// triggersKept is how many triggers a run is remembered for, so that a skill
	// which fires often and no longer runs can still be trimmed.
	triggersKept = 1000
)

// runs is a skill's recent runs. What becomes of each depends only on the
// events from its trigger on, which is why older ones can be trimmed.
type runs struct {
	// recent is in order of trigger. Only the last can be claimed.
	recent []*run
	// triggers counts those folded in; only differences mean anything.
	triggers int
	// scheduled is the position of the latest trigger that came due by itself.
	scheduled uint64
	// waitingSince is since when a trigger has waited with nothing running.
	waitingSince logPoint
}

type logPoint struct {
	position uint64
	time     time.Time
}

type run struct {
	api.Run
	fired   logPoint
	request string
	output  *events.Archive
	// ended is its last RunFinished. An unclaimed run keeps it when it starts after all.
	ended *events.RunFinished
	// touched is the count of triggers at the run's last event.
	touched int
	// grant is its version's when it started, and narrowed says that an owner has
	// taken some of that away since.
	grant    []events.Permission
	narrowed bool
	// dismissed says that a person has seen how it ended.
	dismissed bool
}

// applyRun folds in a trigger, or the start, end or dismissal of a run.
func (s *State) applyRun(sk *Skill, e events.Event) {
	s.unlistUnclaimed(sk)
	sk.runs.apply(e)
	s.listUnclaimed(sk)
	if len(sk.runs.recent) > 0 {
		s.triggered[sk.Name] = sk
	}
	if sk.runs.troubled() != nil {
		s.troubled[sk.Name] = sk
	} else {
		delete(s.troubled, sk.Name)
	}
}

// apply ignores events about a run that it does not know, whose trigger
// was trimmed.
func (r *runs) apply(e events.Event) {
	switch data := e.Data.(type) {
	case *events.TriggerFired:
		r.add(e, data)
	case *events.RunStarted:
		r.wasIdle()
		if run := r.find(data.Run); run != nil {
			run.Status, run.Runner, run.Started, run.Deadline = api.RunRunning, data.Runner, e.Time, data.Deadline
			run.Finished, run.Detail, run.Sandboxed = time.Time{}, "", data.Sandboxed
		}
	case *events.RunFinished:
		if data.Outcome == events.Unclaimed {
			r.wasIdle()
		} else if r.waitingSince.position != 0 {
			r.waitingSince.time = e.Time
		}
		if run := r.find(data.Run); run != nil {
			run.Status, run.Finished, run.Detail = api.RunStatus(data.Outcome), e.Time, data.Detail
			run.output, run.ended, run.touched = data.Output, data, r.triggers
			run.ReachedHosts, run.BlockedHosts, run.RefusedTools = data.ReachedHosts, data.BlockedHosts, data.RefusedTools
			run.dismissed = false
		}
	case *events.RunDismissed:
		if run := r.find(data.Run); run != nil {
			run.dismissed = true
		}
	}
	r.prune()
}

// wasIdle folds in an event that is appended only while nothing runs. A run that still
// seems to has lost its end to a trim that is under way, or was cut short.
func (r *runs) wasIdle() {
	r.waitingSince = logPoint{}
	r.recent = slices.DeleteFunc(r.recent, func(run *run) bool { return run.Status == api.RunRunning })
}

// add lets a trigger take the place of one that still waits. Of the scheduled ones
// that are skipped in a row only the last stays on the list, and counts the others.
// An owner's stays, as the answer to their request.
func (r *runs) add(e events.Event, trigger *events.TriggerFired) {
	if last := r.latest(); last != nil && last.Status == api.RunWaiting {
		last.Status, last.Detail = api.RunSkipped, "a later trigger took its place"
		if i := len(r.recent) - 2; i >= 0 && last.Cron != "" && r.recent[i].Cron != "" && r.recent[i].Status == api.RunSkipped {
			r.recent = slices.Delete(r.recent, i, i+1)
		}
	}
	fired := logPoint{e.Position, e.Time}
	if trigger.Cron != "" {
		r.scheduled = e.Position
	}
	if r.waitingSince.position == 0 {
		r.waitingSince = fired
	}
	r.triggers++
	r.recent = append(r.recent, &run{
		Run: api.Run{
			ID: e.ID, Skill: e.Subject, Digest: trigger.Digest, Agent: trigger.Agent, Status: api.RunWaiting,
			Cron: trigger.Cron, By: trigger.By, ScheduledFor: trigger.ScheduledFor, Missed: trigger.Missed, Skipped: trigger.Skipped,
		},
		fired: fired, request: trigger.Request, touched: r.triggers,
	})
}

// skippedByNext is the Skipped of a scheduled trigger that fires now.
func (r *runs) skippedByNext() int {
	if last := r.latest(); last != nil && last.Status == api.RunWaiting && last.Cron != "" {
		return last.Skipped + last.Missed + 1
	}
	return 0
}

// prune never drops a run in progress, or the last that ended.
func (r *runs) prune() {
	ended, kept := r.lastEnded(), 0
	for i, run := range slices.Backward(r.recent) {
		if kept < runsKept && r.triggers-run.touched < triggersKept || run == ended || run.Status == api.RunRunning {
			kept++
		} else {
			r.recent = slices.Delete(r.recent, i, i+1)
		}
	}
}

func (r *runs) last(matches func(*run) bool) *run {
	for _, run := range slices.Backward(r.recent) {
		if matches(run) {
			return run
		}
	}
	return nil
}

func (r *runs) latest() *run { return r.last(func(*run) bool { return true }) }

// unclaimed returns the latest trigger, unless it has been claimed. That it was reported
// as unclaimed does not end it.
func (r *runs) unclaimed() *run {
	if run := r.latest(); run != nil && (run.Status == api.RunWaiting || run.Status == api.RunUnclaimed) {
		return run
	}
	return nil
}

func (r *runs) find(id string) *run { return r.last(func(run *run) bool { return run.ID == id }) }

func (r *runs) requested(request string) *run {
	return r.last(func(run *run) bool { return run.request == request })
}

func (r *runs) running() *run {
	return r.last(func(run *run) bool { return run.Status == api.RunRunning })
}

func (r *runs) lastEnded() *run { return r.last(func(run *run) bool { return !run.Finished.IsZero() }) }

// troubled returns the last run if it went wrong, and nobody
// has dismissed it, or started or asked for another since.
func (r *runs) troubled() *run {
	last := r.last(func(run *run) bool {
		return run.Status != api.RunSkipped && (run.Status != api.RunWaiting || run.Cron == "")
	})
	if last == nil || !last.Troubled() || last.dismissed {
		return nil
	}
	return last
}

// TrimBefore returns the position below which a skill's trigger and run events
// can be deleted without changing any answer. It is 0 if there are none.
func (s *State) TrimBefore(name string) uint64 {
	sk := s.skills[name]
	if sk == nil || len(sk.runs.recent) == 0 {
		return 0
	}
	before := sk.runs.recent[0].fired.position
	for _, needed := range []uint64{sk.runs.scheduled, sk.runs.waitingSince.position} {
		if needed != 0 {
			before = min(before, needed)
		}
	}
	return before
}

// runStarted holds a run to the grant that its version has at that moment.
func (sk *Skill) runStarted(started *events.RunStarted) {
	if run, v := sk.runs.find(started.Run), sk.Version(started.Digest); run != nil && v != nil {
		run.grant = v.Grant
	}
}

// isScheduled reports whether the active version still has the cron that fired a run.
func (sk *Skill) isScheduled(run *run) bool {
	return slices.ContainsFunc(sk.crons, func(c *schedule.Cron) bool { return c.String() == run.Cron })
}
