package app

import (
	"context"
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
	if health, err = bus.RollCall(ctx, c.gate.Bus); err != nil {
		return health, err
	}
	health.Lags, err = bus.Retry(ctx, func(ctx context.Context) ([]api.Lag, error) { return worker.Lags(ctx, c.gate.Bus, c.gate.Log) })
	if err != nil {
		return health, err
	}
	if c.mayInspect() {
		health.Destinations, err = c.Destinations(ctx)
	} else {
		for i := range health.Problems {
			health.Problems[i].Error = ""
		}
		health.Lags = slices.DeleteFunc(health.Lags, func(lag api.Lag) bool { return lag.Role == string(api.Subscriber) })
	}
	c.gate.Log.View(func(s *lifecycle.State) {
		health.Queue = s.Queue()
		if held := s.Held(); held != nil {
			health.Held = held.Error()
		}
	})
	return health, err
}

// rollCallInterval is how old the answer of Problems may be.
const rollCallInterval = 2 * time.Second

// WatchWorkers keeps Problems up to date until ctx ends.
func (g *Gate) WatchWorkers(ctx context.Context) error {
	for ticks := time.Tick(rollCallInterval); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if health, err := bus.RollCall(ctx, g.Bus); err == nil {
			g.lastRollCall.Store(&health)
		}
	}
}

// Problems returns the Workers and Problems of a recent Health, without waiting
// for any process.
func (c Caller) Problems() api.Health {
	if last := c.gate.lastRollCall.Load(); last != nil && c.mayInspect() {
		return *last
	}
	return api.Health{}
}

func (c Caller) mayInspect() bool { return c.Authorize(lifecycle.Inspect, lifecycle.Target{}) == nil }
