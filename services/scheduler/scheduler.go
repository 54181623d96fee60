// Package scheduler is the worker that appends TriggerFired when an approved
// skill is due or an owner asks, and RunStarted and RunFinished for the runners
// that carry it out or fail to.
package scheduler

import (
	"context"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// appendsInFlight lets a cluster batch the triggers of one second.
const appendsInFlight = 256

type scheduler struct {
	log      *store.Log
	archives *store.Archives
}

// Register adds the scheduler's clocks and handlers to r.
func Register(r *worker.Router, archives *store.Archives) {
	r.Schedule(worker.TimedRule{
		What: "a trigger", Skills: (*lifecycle.State).Scheduled, MovedBy: movesTriggers,
		Next: (*lifecycle.State).NextWake, Apply: worker.Appending(r.Log, (*lifecycle.State).Fire),
		InFlight: appendsInFlight, RetryAfter: time.Second,
	})
	r.Schedule(worker.TimedRule{
		What: "the end of a run", Skills: (*lifecycle.State).Triggered, MovedBy: movesExpiry,
		Next: (*lifecycle.State).NextExpiry, Apply: worker.Appending(r.Log, (*lifecycle.State).Expire),
		InFlight: appendsInFlight, RetryAfter: time.Second,
	})
	s := scheduler{log: r.Log, archives: archives}
	worker.Serve(r, bus.TriggerCommand, s.trigger)
	worker.Serve(r, bus.ClaimCommand, s.claim)
	worker.Serve(r, bus.FinishCommand, s.finish)
}

func movesTriggers(data events.Data) bool {
	switch data.(type) {
	case *events.SkillApproved, *events.GrantChanged, *events.ScheduleConfigured, *events.GateResumed, *events.LogTrimmed:
		return true
	}
	return false
}

func movesExpiry(data events.Data) bool {
	switch data.(type) {
	case *events.TriggerFired, *events.RunStarted, *events.RunFinished:
		return true
	}
	return movesTriggers(data)
}

func (s scheduler) trigger(ctx context.Context, by lifecycle.Principal, c bus.About[string]) (api.Run, error) {
	if _, err := s.log.Append(ctx, c.Skill, func(state *lifecycle.State) (events.Data, error) {
		return state.Trigger(by, c.Skill, c.Body, time.Now())
	}); err != nil {
		return api.Run{}, err
	}
	return store.Peek(s.log, func(state *lifecycle.State) (api.Run, error) { return state.Requested(by, c.Skill, c.Body) })
}

func (s scheduler) claim(ctx context.Context, by lifecycle.Principal, c bus.About[api.Claim]) (api.Run, error) {
	claim := func(state *lifecycle.State) (events.Data, error) {
		return state.Claim(by, c.Skill, c.Run, c.Body, time.Now())
	}
	if _, err := s.log.Append(ctx, c.Skill, claim); err != nil {
		return api.Run{}, err
	}
	return store.Peek(s.log, func(state *lifecycle.State) (api.Run, error) { return state.Run(by, c.Skill, c.Run) })
}
