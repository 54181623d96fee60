package app

import (
	"context"
	"log/slog"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// reportsPerSecond is the pace at which a fleet is asked to confirm a change.
const reportsPerSecond = 500

// Report records what one of the caller's own folders holds.
func (c Caller) Report(ctx context.Context, r api.Report) (api.Reported, error) {
	if err := c.Authorize(lifecycle.ReadSkills, lifecycle.Target{}); err != nil {
		return api.Reported{}, err
	}
	stored, err := lifecycle.CheckReport(c.Principal, r)
	if err != nil {
		return api.Reported{}, err
	}
	if r.Upgraded {
		// Another old client of this token is back in the fleet at its next request.
		if err := c.gate.Reports.Delete(ctx, lifecycle.Unreported(c.Principal).ID()); err != nil {
			return api.Reported{}, err
		}
	}
	return api.Reported{ID: stored.ID(), SpreadSeconds: c.gate.Reports.Len() / reportsPerSecond}, c.gate.Reports.Put(ctx, stored, time.Now())
}

// noteTimeout is the longest that the fleet's record may hold up a delivery.
const noteTimeout = time.Second

// NoteUnreported shows in the fleet that the caller fetches skills and will not
// say what it holds. If that fails, the caller's next request does it.
func (c Caller) NoteUnreported(ctx context.Context) {
	if c.Authorize(lifecycle.ReadSkills, lifecycle.Target{}) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, noteTimeout)
	defer cancel()
	// To the minute, most requests are no news.
	_ = c.gate.Reports.Put(ctx, lifecycle.Unreported(c.Principal), time.Now().Truncate(time.Minute))
}

// Fleet returns one page of the machines that sync.
func (c Caller) Fleet(ctx context.Context, q api.FleetQuery) (api.Fleet, error) {
	return askFleet(ctx, c, func(s *lifecycle.State, reports []*lifecycle.Report) (_ api.Fleet, err error) {
		if q.Skill != "" {
			if q.Skill, err = s.Resolve(c.Principal, q.Skill); err != nil {
				return api.Fleet{}, err
			}
		}
		return s.Fleet(c.Principal, reports, q, time.Now())
	})
}

// FleetUse says how much each active skill is used.
func (c Caller) FleetUse(ctx context.Context) (api.FleetUse, error) {
	return askFleet(ctx, c, func(s *lifecycle.State, reports []*lifecycle.Report) (api.FleetUse, error) {
		return s.FleetUse(c.Principal, reports, time.Now())
	})
}

// ForgetMachine takes a machine out of the fleet, until it reports again.
func (c Caller) ForgetMachine(ctx context.Context, id string) (api.Machine, error) {
	machine, err := askFleet(ctx, c, func(s *lifecycle.State, reports []*lifecycle.Report) (api.Machine, error) {
		return s.ForgetMachine(c.Principal, reports, id, time.Now())
	})
	if err != nil {
		return machine, err
	}
	if err := c.gate.Reports.Delete(ctx, id); err != nil {
		return machine, err
	}
	slog.InfoContext(ctx, "a machine was forgotten", "by", c.Name, "agent", machine.Agent, "host", machine.Host, "folder", machine.Folder)
	return machine, nil
}

func askFleet[T any](ctx context.Context, c Caller, ask func(*lifecycle.State, []*lifecycle.Report) (T, error)) (T, error) {
	reports, err := c.gate.Reports.All(ctx)
	if err != nil {
		var none T
		return none, err
	}
	return store.Peek(c.gate.Log, func(s *lifecycle.State) (T, error) { return ask(s, reports) })
}
