package scheduler

import (
	"context"
	"errors"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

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
