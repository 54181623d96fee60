package lifecycle

import (
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

const (
	maxIDLength = 200
	maxOffers   = 32
)

// Offers lists some runs that by could claim now. They come in no order, so that
// runners seldom try to claim the same one.
func (s *State) Offers(by Principal, now time.Time) []api.Run {
	offers := []api.Run{}
	for sk := range s.unclaimed[by.Name] {
		if run, ok := s.Offer(by, sk.Name, now); ok {
			offers = append(offers, run)
		}
		if len(offers) == maxOffers {
			break
		}
	}
	return offers
}

// Offer returns the run of a skill that by could claim now.
func (s *State) Offer(by Principal, name string, now time.Time) (api.Run, bool) {
	sk := s.skills[name]
	if run := sk.claimable(); run != nil && s.checkStart(by, sk, run, now) == nil {
		return sk.describeRun(run), true
	}
	return api.Run{}, false
}

func (s *State) listUnclaimed(sk *Skill) {
	run := sk.runs.unclaimed()
	if run == nil {
		return
	}
	if s.unclaimed[run.Agent] == nil {
		s.unclaimed[run.Agent] = map[*Skill]struct{}{}
	}
	s.unclaimed[run.Agent][sk] = struct{}{}
}

func (s *State) unlistUnclaimed(sk *Skill) {
	if run := sk.runs.unclaimed(); run != nil {
		delete(s.unclaimed[run.Agent], sk)
	}
}

// Claim gives a run to one runner. The append is conditional on the skill's
// last event, so no claim follows a revocation or another claim.
func (s *State) Claim(by Principal, name, id string, c api.Claim, now time.Time) (events.Data, error) {
	if err := s.Authorize(by, Run, Target{}); err != nil {
		return nil, err
	}
	if c.Runner == "" || len(c.Runner) > maxIDLength || c.Seconds < 1 || c.Seconds > int(api.LongestClaim.Seconds()) {
		return nil, api.Refuse(api.Invalid, "a claim needs a runner's name of 1 to %d bytes, and 1 to %.0f seconds",
			maxIDLength, api.LongestClaim.Seconds())
	}
	sk, run, err := s.findRun(by, name, id)
	switch {
	case err != nil:
		return nil, err
	case run.Runner == c.Runner && sk.describeRun(run).Status == api.RunRunning && now.Before(run.Deadline):
		return nil, nil
	case run != sk.claimable():
		return nil, api.Refuse(api.Conflict, "this run of %s is %s, and can no longer be claimed", name, sk.describeRun(run).Status)
	}
	if err := s.checkStart(by, sk, run, now); err != nil {
		return nil, err
	}
	deadline := now.Add(time.Duration(c.Seconds) * time.Second).UTC()
	return &events.RunStarted{Run: id, Digest: run.Digest, Agent: by.Name, Runner: c.Runner, Deadline: deadline, Sandboxed: c.Sandboxed}, nil
}

// claimable returns the trigger that the skill's agent may claim, now or once quiet hours
// or the run in progress are over. It is nil if there is none, and for a nil sk.
func (sk *Skill) claimable() *run {
	if sk == nil {
		return nil
	}
	if run := sk.runs.unclaimed(); run != nil && sk.isCurrent(run) {
		return run
	}
	return nil
}

// isCurrent reports whether a trigger is still for the skill's version and agent.
func (sk *Skill) isCurrent(run *run) bool {
	return sk.stopReason(run) == "" && sk.Active.Digest == run.Digest
}

// stopReason says why a run must not go on, if it must not. A newer version is
// no such reason.
func (sk *Skill) stopReason(run *run) string {
	switch {
	case sk.Active == nil || sk.revokedAt > run.fired.position:
		return "the skill was revoked"
	case sk.Version(run.Digest).isErased():
		return "its version was erased"
	case sk.assignedAt > run.fired.position:
		return "the skill was assigned to another agent"
	case sk.Damage != "":
		return "the skill's history is damaged"
	case run.narrowed:
		return "an owner narrowed its grant"
	case run.Cron != "" && run.Started.IsZero() && sk.Active.Digest == run.Digest && !sk.isScheduled(run):
		return "an owner removed its trigger"
	}
	return ""
}

func (s *State) checkStart(by Principal, sk *Skill, run *run, now time.Time) error {
	calendar, known := s.Calendar()
	justAsked := run.Cron == "" && now.Sub(run.fired.time) < unclaimedAfter
	switch {
	case by.Role != api.Agent || !sk.holder.is(by) || sk.deliveredTo(by) == nil:
		return api.Refuse(api.Forbidden, "only %s may run %s, and only within its ceiling", sk.Agent, sk.Name)
	case sk.runs.running() != nil:
		return api.Refuse(api.Conflict, "%s is already running; this run waits for that one to end", sk.Name)
	case s.isTooLate(sk, run, now):
		return api.Refuse(api.Conflict, "this run of %s is past the catch-up window; trigger the skill again", sk.Name)
	case known && calendar.IsQuiet(now) && !justAsked:
		return api.Refuse(api.Conflict, "this run of %s waits for quiet hours to end", sk.Name)
	}
	return s.Held()
}

// isTooLate reports whether a trigger is past the catch-up window. However short that
// is, a runner has until the run would count as unclaimed, also after the run before it.
func (s *State) isTooLate(sk *Skill, waiting *run, now time.Time) bool {
	since := waiting.fired.time
	if before := sk.runs.last(func(r *run) bool { return r.Runner != "" }); before != nil {
		since = later(since, before.Finished)
	}
	return now.Sub(waiting.ScheduledFor) > s.catchUpWindow() && now.Sub(since) > unclaimedAfter
}
