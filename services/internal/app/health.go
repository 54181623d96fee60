package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Health tells any caller what the metrics tell anyone, and an owner also how
// each subscriber and destination is faring.
func (c Caller) Health(ctx context.Context) (health api.Health, err error) {
	if health, err = bus.PollHealth(ctx, c.gate.Bus); err != nil {
		return health, err
	}
	health.Lags, err = bus.Retry(ctx, func(ctx context.Context) ([]api.Lag, error) { return worker.Lags(ctx, c.gate.Bus, c.gate.Log) })
	if err != nil {
		return health, err
	}
	health.Problems = append(health.Problems, view(c.gate, (*lifecycle.State).FailingSources)...)
	if c.mayInspect() {
		health.Destinations, err = c.Destinations(ctx)
	} else {
		for i := range health.Problems {
			health.Problems[i].Error = ""
		}
		health.Lags = slices.DeleteFunc(health.Lags, func(lag api.Lag) bool { return lag.Role == string(api.Subscriber) })
	}
	c.gate.Log.View(func(s *lifecycle.State) {
		health.Queue = s.QueueFor(c.Principal)
		if held := s.Held(); held != nil {
			health.Held = held.Error()
		}
	})
	return health, err
}

// healthInterval is how old the answer of Problems may be.
const healthInterval = 2 * time.Second

// WatchWorkers keeps Problems up to date until ctx ends.
func (g *Gate) WatchWorkers(ctx context.Context) error {
	for bus.Sleep(ctx, healthInterval) {
		if health, err := bus.PollHealth(ctx, g.Bus); err == nil {
			g.lastHealth.Store(&health)
		}
	}
	return nil
}

// Problems returns the Workers and Problems of a recent Health, without waiting
// for any process.
func (c Caller) Problems() api.Health {
	if !c.mayInspect() {
		return api.Health{}
	}
	health := *cmp.Or(c.gate.lastHealth.Load(), &api.Health{})
	health.Problems = slices.Concat(health.Problems, view(c.gate, (*lifecycle.State).FailingSources))
	return health
}

func (c Caller) mayInspect() bool { return c.Authorize(lifecycle.Inspect, lifecycle.Target{}) == nil }

// Destinations says how each of the notifier's destinations is faring, in order
// of name. It asks NATS and no notifier, so it answers however many are running.
func (c Caller) Destinations(ctx context.Context) ([]api.Destination, error) {
	if err := c.Authorize(lifecycle.Inspect, lifecycle.Target{}); err != nil {
		return nil, err
	}
	return worker.Destinations(ctx, c.gate.Bus)
}

// Damaged names the skills whose part of the log is damaged. Only owners and
// auditors get any.
func (c Caller) Damaged() []string {
	if !c.mayInspect() {
		return nil
	}
	return slices.Sorted(maps.Keys(view(c.gate, (*lifecycle.State).Damaged)))
}
