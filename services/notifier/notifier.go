// Package notifier is the worker that tells people and other services what has
// happened. Each destination has an outbox and, in every notifier, a sender
// that empties it, so a dead one delays no other.
package notifier

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	role = "notifier"
	// sweepGrace is longer than a rolling change of configuration.
	sweepGrace = time.Hour
)

// Notifier is one process's notifier.
type Notifier struct {
	Bus      *bus.Bus
	Log      *store.Log
	Archives *store.Archives
	// PublicURL is the server's address in links.
	PublicURL    string
	Destinations []Destination
	// Alone says that no other notifier can exist, so a destination that this
	// one lacks is forgotten at once.
	Alone bool

	senders []*sender
	sweeper worker.OutboxSweeper
}

// Open makes sure that every event from now on reaches every destination.
func (n *Notifier) Open(ctx context.Context) error {
	failures, err := telemetry.Meter().Int64Counter("skillbus.notify.failures",
		metric.WithDescription("Attempts to deliver a notification that failed."))
	if err != nil {
		return err
	}
	n.sweeper = worker.OutboxSweeper{Bus: n.Bus, Grace: sweepGrace}
	for _, d := range n.Destinations {
		outbox, err := worker.OpenOutbox(ctx, n.Bus, d.OutboxSpec)
		if err != nil {
			return fmt.Errorf("opening the outbox of %s: %w", d.Name, err)
		}
		n.Log.View(func(s *lifecycle.State) {
			if agent, _ := s.Named(d.wakes); d.wakes != "" && agent.Role != api.Agent && s.Held() == nil {
				slog.WarnContext(ctx, "a destination is for an agent that has no token; see skillbus token list",
					"destination", d.Name, "agent", d.wakes)
			}
		})
		failures.Add(ctx, 0, d.attributes())
		n.senders = append(n.senders, &sender{Destination: d, notifier: n, outbox: outbox, failures: failures, policy: defaultPolicy})
		n.sweeper.Keep = append(n.sweeper.Keep, d.ID)
	}
	if !n.Alone {
		return nil
	}
	n.sweeper.Grace = 0
	return n.sweeper.Sweep(ctx, time.Now())
}

// Run delivers until ctx ends.
func (n *Notifier) Run(ctx context.Context) error {
	var senders sync.WaitGroup
	defer senders.Wait()
	for _, s := range n.senders {
		senders.Go(func() { s.run(ctx) })
	}
	for !n.Alone && bus.Sleep(ctx, time.Minute) {
		if err := n.sweeper.Sweep(ctx, time.Now()); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "cannot look for destinations that were removed", "error", err)
		}
	}
	return nil
}
