package app

import (
	"context"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Grant returns what a skill's active version may use.
func (c Caller) Grant(name string) (api.Grant, error) {
	return query(c, (*lifecycle.State).Grant, name)
}

// CheckPermission returns p as a grant would record it, or says why none can hold it.
func (c Caller) CheckPermission(name string, p events.Permission) (events.Permission, error) {
	return query2(c, (*lifecycle.State).CheckPermission, name, p)
}

// RunGrant returns what a run in progress may use.
func (c Caller) RunGrant(name, run string) (api.Grant, error) {
	return query2(c, (*lifecycle.State).RunGrant, name, run)
}

// BlockedHosts lists the hosts that a run was refused, and whether the caller can allow each.
func (c Caller) BlockedHosts(name, id string) ([]lifecycle.BlockedHost, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) ([]lifecycle.BlockedHost, error) {
		return s.BlockedHosts(c.Principal, name, id, time.Now())
	})
}

// AllowAndRun adds a blocked host to the grant, and asks for another run. It
// returns none if a second person must agree first.
func (c Caller) AllowAndRun(ctx context.Context, a lifecycle.Allowance) (*api.Run, error) {
	d, err := query2(c, (*lifecycle.State).Allow, a, time.Now())
	if err != nil {
		return nil, err
	}
	outcome, err := c.Decide(ctx, a.Skill, d)
	if err != nil {
		return nil, err
	}
	if outcome.AwaitsSecond {
		return nil, nil
	}
	run, err := c.Trigger(ctx, a.Skill, d.ID)
	if err != nil {
		return nil, api.Refuse(api.Unavailable, "%s is now allowed, but no run was started: %v", a.Host, err)
	}
	return &run, nil
}
