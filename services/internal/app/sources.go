package app

import (
	"context"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// AddSource adds a source, or changes its settings, and starts to pull it.
func (c Caller) AddSource(ctx context.Context, r api.SourceRequest) (api.Source, error) {
	return bus.AddSourceCommand.AskWithin(ctx, bus.PullTimeout, c.gate.Bus, c.Credential, bus.NewSource{Request: r, Local: c.gate.Local})
}

// PullSource looks at a source's repository now, and starts to pull what is new.
func (c Caller) PullSource(ctx context.Context, scope string) (api.Source, error) {
	return bus.PullSourceCommand.AskWithin(ctx, bus.PullTimeout, c.gate.Bus, c.Credential, bus.Pull{Scope: scope, Retry: true})
}

// RemoveSource ends a source, and returns it as it was.
func (c Caller) RemoveSource(ctx context.Context, scope string) (api.Source, error) {
	return bus.RemoveSourceCommand.Ask(ctx, c.gate.Bus, c.Credential, scope)
}

// Keep settles a skill's deletion upstream without revoking it.
func (c Caller) Keep(ctx context.Context, name string) (api.Summary, error) {
	return bus.KeepCommand.Ask(ctx, c.gate.Bus, c.Credential, name)
}

// Sources describes every source.
func (c Caller) Sources() ([]api.Source, error) {
	return query0(c, (*lifecycle.State).Sources)
}

// sourceCheckInterval paces a wait. To look at every event would count a source's
// skills once for each of them.
const sourceCheckInterval = 20 * time.Millisecond

// Source describes a source. With wait, it first waits a while for it to be idle.
func (c Caller) Source(ctx context.Context, scope string, wait bool) (api.Source, error) {
	waiting, cancel := c.gate.untilClosing(ctx)
	defer cancel()
	for deadline := time.Now().Add(maxWait); ; {
		source, err := query(c, (*lifecycle.State).ShowSource, scope)
		if err != nil || !wait || !source.Busy() || time.Now().After(deadline) || !bus.Sleep(waiting, sourceCheckInterval) {
			return source, err
		}
	}
}

// DeletedUpstream lists the active skills that their sources have lost, and that
// the caller may revoke or keep.
func (c Caller) DeletedUpstream() []api.Summary {
	return viewAs(c, (*lifecycle.State).DeletedUpstream)
}
