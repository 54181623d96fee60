package worker

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// OutboxSweeper removes the outboxes of destinations that are no longer configured.
type OutboxSweeper struct {
	Bus *bus.Bus
	// Keep lists the IDs that this process knows.
	Keep []string
	// Grace is how long any other outbox must have had no reader. It spares
	// those of a notifier that has another configuration.
	Grace time.Duration

	idle map[string]idlePeriod
}

// idlePeriod is a stretch of time in which nobody has read an outbox.
type idlePeriod struct {
	since     time.Time
	delivered uint64
}

// Sweep looks at every outbox once.
func (s *OutboxSweeper) Sweep(ctx context.Context, now time.Time) error {
	all, err := listOutboxes(ctx, s.Bus)
	if err != nil {
		return err
	}
	before := s.idle
	s.idle = map[string]idlePeriod{}
	for _, info := range all {
		if info.NumWaiting > 0 || slices.ContainsFunc(s.Keep, func(id string) bool { return consumerName(id) == info.Name }) {
			continue
		}
		period, ok := before[info.Name]
		if !ok || period.delivered != info.Delivered.Consumer {
			period = idlePeriod{now, info.Delivered.Consumer}
		}
		s.idle[info.Name] = period
		if now.Sub(period.since) < s.Grace {
			continue
		}
		if err := s.Bus.JetStream.DeleteConsumer(ctx, events.Stream, info.Name); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
		gone := describe(info)
		slog.WarnContext(ctx, "forgot a destination that is no longer configured", "destination", gone.Name, "unsent", gone.Pending)
	}
	return nil
}
