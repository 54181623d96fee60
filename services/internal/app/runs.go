package app

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Trigger asks for a run of a skill now. Requests with the same key, unless it is
// empty, fire once.
func (c Caller) Trigger(ctx context.Context, name, key string) (api.Run, error) {
	return askAbout(ctx, c, bus.TriggerCommand, name, cmp.Or(key, uuid.NewString()))
}

// Offers lists some runs that the caller may claim now. With wait, it first
// waits a while for there to be one.
func (c Caller) Offers(ctx context.Context, wait bool) ([]api.Run, error) {
	if err := c.Authorize(lifecycle.Run, lifecycle.Target{}); err != nil {
		return nil, err
	}
	offers := func(s *lifecycle.State) []api.Run { return s.Offers(c.Principal, time.Now()) }
	if err := c.await(ctx, func(s *lifecycle.State) bool { return !wait || len(offers(s)) > 0 }); err != nil {
		return nil, err
	}
	return view(c.gate, offers), nil
}

// Claim takes a run for one of the caller's runners.
func (c Caller) Claim(ctx context.Context, name, id string, claim api.Claim) (api.Run, error) {
	return bus.ClaimCommand.Ask(ctx, c.gate.Bus, c.Credential, bus.About[api.Claim]{Skill: name, Run: id, Body: claim})
}

// Finish reports how a claimed run ended.
func (c Caller) Finish(ctx context.Context, name, id string, end api.Ending) (api.Run, error) {
	return bus.FinishCommand.Ask(ctx, c.gate.Bus, c.Credential, bus.About[api.Ending]{Skill: name, Run: id, Body: end})
}

// Runs lists a skill's recent runs, newest first.
func (c Caller) Runs(name string) ([]api.Run, error) {
	return query(c, func(s *lifecycle.State, by lifecycle.Principal, name string) ([]api.Run, error) {
		runs, err := s.Runs(by, name)
		if missed, ok := s.Missed(by, name, time.Now()); ok {
			runs = append(runs, missed)
			slices.SortStableFunc(runs, func(a, b api.Run) int { return b.ScheduledFor.Compare(a.ScheduledFor) })
		}
		return runs, err
	}, name)
}

// Feed returns one page of the recent runs of all skills.
func (c Caller) Feed(q lifecycle.FeedQuery) (lifecycle.Feed, error) {
	return query(c, (*lifecycle.State).Feed, q)
}

// Run describes a run. Given its status, it first waits a while for another.
func (c Caller) Run(ctx context.Context, name, id string, while api.RunStatus) (api.Run, error) {
	describe := func(s *lifecycle.State) (api.Run, error) { return s.Run(c.Principal, name, id) }
	if err := c.await(ctx, func(s *lifecycle.State) bool {
		run, err := describe(s)
		return err != nil || run.Status != while
	}, lifecycle.About(name)); err != nil {
		return api.Run{}, err
	}
	return store.Peek(c.gate.Log, describe)
}

// RunOutput returns what a run's command printed. It is the agent's text.
func (c Caller) RunOutput(ctx context.Context, name, id string) ([]byte, error) {
	output, err := query2(c, (*lifecycle.State).RunOutput, name, id)
	if err != nil {
		return nil, err
	}
	return c.gate.Archives.Get(ctx, output)
}

// TroubledRuns lists the last run of each skill if it went wrong, newest first.
func (c Caller) TroubledRuns() ([]api.Run, error) {
	return query0(c, (*lifecycle.State).TroubledRuns)
}

// Dismiss takes a run off everyone's list of troubled runs.
func (c Caller) Dismiss(ctx context.Context, name, id string) error {
	_, err := askAbout(ctx, c, bus.DismissCommand, name, id)
	return err
}

// DismissAll dismisses the troubled runs that had ended by a time, and passes over
// those that the caller may not dismiss.
func (c Caller) DismissAll(ctx context.Context, ended time.Time) error {
	runs, err := c.TroubledRuns()
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(run api.Run) bool {
		return run.Finished.After(ended) || c.Authorize(lifecycle.Dismiss, lifecycle.Target{Skill: run.Skill, Digest: run.Digest}) != nil
	})
	return concurrently(ctx, len(runs), func(ctx context.Context, i int) error { return c.Dismiss(ctx, runs[i].Skill, runs[i].ID) })
}

// Timetables lists the triggers of the active versions.
func (c Caller) Timetables() ([]lifecycle.Timetable, error) {
	return query0(c, (*lifecycle.State).Timetables)
}

// Calendar returns the zone and quiet hours that triggers follow, or UTC while
// those are unknown.
func (g *Gate) Calendar() (calendar schedule.Calendar) {
	g.Log.View(func(s *lifecycle.State) { calendar, _ = s.Calendar() })
	if calendar.Zone == nil {
		calendar.Zone = time.UTC
	}
	return calendar
}
