// Package scheduler is the worker that appends TriggerFired when an approved
// skill is due or an owner asks, and RunStarted and RunFinished for the runners
// that carry it out or fail to.
package scheduler

import (
	"context"
	"errors"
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
	return s.change(ctx, by, c.Skill, c.Run, func(state *lifecycle.State) (events.Data, error) {
		return state.Claim(by, c.Skill, c.Run, c.Body, time.Now())
	})
}

func (s scheduler) finish(ctx context.Context, by lifecycle.Principal, c bus.About[api.Ending]) (api.Run, error) {
	var output *events.Archive
	if len(c.Body.Output) > 0 {
		output = &events.Archive{}
	}
	rule := func(state *lifecycle.State) (events.Data, error) {
		return state.Finish(by, c.Skill, c.Run, c.Body, output)
	}
	// Asking first keeps a refused or repeated report, or an erased version's, from storing anything.
	finished, err := store.Peek(s.log, rule)
	if err != nil {
		return api.Run{}, err
	}
	if keepsOutput(finished) {
		stored, err := s.archives.Put(ctx, c.Body.Output)
		if err != nil {
			return api.Run{}, err
		}
		output = &stored
	}
	outputBefore, err := s.outputBefore(ctx, c.Skill, finished)
	if err != nil {
		return api.Run{}, err
	}
	appended, err := s.log.Append(ctx, c.Skill, func(state *lifecycle.State) (events.Data, error) {
		data, err := rule(state)
		if finished, ok := data.(*events.RunFinished); ok {
			lifecycle.ConfirmRepeat(finished, outputBefore, c.Body.Output)
		}
		return data, err
	})
	if erasedMeanwhile := keepsOutput(finished) && appended != nil && !keepsOutput(appended); erasedMeanwhile {
		err = s.archives.Erase(ctx, output.ID)
	}
	if err != nil {
		return api.Run{}, err
	}
	return store.Peek(s.log, func(state *lifecycle.State) (api.Run, error) { return state.Run(by, c.Skill, c.Run) })
}

func keepsOutput(data events.Data) bool {
	finished, ok := data.(*events.RunFinished)
	return ok && finished.Output != nil
}

// outputBefore reads what the last run printed, if this one may be a repeat of it.
// Output that is lost counts as none.
func (s scheduler) outputBefore(ctx context.Context, name string, data events.Data) ([]byte, error) {
	if finished, ok := data.(*events.RunFinished); !ok || !finished.Repeat {
		return nil, nil
	}
	var stored events.Archive
	s.log.View(func(state *lifecycle.State) { stored = state.LastOutput(name) })
	output, err := s.archives.Get(ctx, stored)
	if errors.Is(err, store.ErrDamaged) {
		return nil, nil
	}
	return output, err
}

func (s scheduler) change(ctx context.Context, by lifecycle.Principal, name, id string, rule store.Rule) (api.Run, error) {
	if _, err := s.log.Append(ctx, name, rule); err != nil {
		return api.Run{}, err
	}
	return store.Peek(s.log, func(state *lifecycle.State) (api.Run, error) { return state.Run(by, name, id) })
}
