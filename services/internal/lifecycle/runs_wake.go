package lifecycle

import (
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Wake is a trigger that the server delivers itself, to an agent with no runner.
type Wake struct {
	// Event is the TriggerFired, and its ID is the run's.
	events.Event
	// Agent is the name of the agent to wake.
	Agent string
}

func (w Wake) trigger() *events.TriggerFired { return w.Data.(*events.TriggerFired) }

// isLate reports whether the trigger is past the catch-up window. One that has
// only just fired never is.
func (s *State) isLate(w Wake, now time.Time) bool {
	return now.Sub(w.trigger().ScheduledFor) > s.catchUpWindow() && now.Sub(w.Time) > fireTolerance
}

// CanWake says whether the run can be claimed now, or else perhaps later: after
// quiet hours, or after the run before it.
func (s *State) CanWake(w Wake, now time.Time) (ready, later bool) {
	if w.trigger().Agent != w.Agent || s.isLate(w, now) {
		return false, false
	}
	if agent, err := s.Named(w.Agent); err == nil {
		if run, ok := s.Offer(agent, w.Subject, now); ok {
			return run.ID == w.ID, false
		}
	}
	return false, s.skills[w.Subject].claimable() != nil
}

// ClaimWake is Claim before each attempt to wake the agent. It refuses a stale
// trigger even if the run is already claimed, since the agent has not started it.
func (s *State) ClaimWake(w Wake, c api.Claim, now time.Time) (events.Data, error) {
	agent, err := s.Named(w.Agent)
	if err != nil {
		return nil, err
	}
	active := s.skills[w.Subject].Active
	calendar, known := s.Calendar()
	quiet := known && calendar.IsQuiet(now) && w.trigger().By == ""
	if active == nil || active.Digest != w.trigger().Digest || s.isLate(w, now) || quiet {
		return nil, api.Refuse(api.Conflict, "the trigger went stale while the agent was not taking it")
	}
	return s.Claim(agent, w.Subject, w.ID, c, now)
}
