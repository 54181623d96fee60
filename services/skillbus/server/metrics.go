package server

import (
	"cmp"
	"context"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// registerMetrics adds the metrics that come from the log. Every process has them,
// so they are still reported when a worker is down.
func registerMetrics(g *app.Gate) error {
	return cmp.Or(registerQueueMetrics(g.Log), registerEventMetrics(g.Log), registerLagMetric(g.Bus, g.Log))
}

func registerQueueMetrics(log *store.Log) error {
	meter := telemetry.Meter()
	pending, err1 := meter.Int64ObservableGauge("skillbus.drafts.pending", metric.WithDescription("Drafts that wait for an owner."))
	unscanned, err2 := meter.Int64ObservableGauge("skillbus.drafts.unscanned",
		metric.WithDescription("Pending drafts that wait for a scanner."))
	oldest, err3 := meter.Float64ObservableGauge("skillbus.drafts.oldest_pending_age", metric.WithUnit("s"),
		metric.WithDescription("How long the oldest pending draft has waited."))
	held, err4 := meter.Int64ObservableGauge("skillbus.held", metric.WithDescription("1 while agents and triggers wait for skillbus resume."))
	_, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		log.View(func(s *lifecycle.State) {
			queue, now, holds := s.Queue(), time.Now(), int64(0)
			if s.Held() != nil {
				holds = 1
			}
			o.ObserveInt64(pending, int64(queue.Pending))
			o.ObserveInt64(unscanned, int64(queue.Unscanned))
			o.ObserveFloat64(oldest, now.Sub(cmp.Or(queue.Oldest, now)).Seconds())
			o.ObserveInt64(held, holds)
		})
		return nil
	}, pending, unscanned, oldest, held)
	return cmp.Or(err1, err2, err3, err4, err)
}

func registerEventMetrics(log *store.Log) error {
	lateness, err1 := telemetry.Timer("skillbus.trigger.lateness", "From a due time to its TriggerFired.")
	setAside, err2 := telemetry.Meter().Int64Counter("skillbus.messages.set_aside",
		metric.WithDescription("Messages that a worker gave up on."))
	// A counter that first appears at 1 shows no increase.
	setAside.Add(context.Background(), 0)
	log.Observe(func(e events.Event) {
		switch data := e.Data.(type) {
		case *events.TriggerFired:
			if data.Cron != "" {
				lateness.Record(context.Background(), e.Time.Sub(data.ScheduledFor).Seconds())
			}
		case *events.MessageSetAside:
			setAside.Add(context.Background(), 1)
		}
	})
	return cmp.Or(err1, err2)
}

// registerLagMetric reports by role, not by consumer, because a subscriber's
// consumer has its token's name and /metrics is public.
func registerLagMetric(b *bus.Bus, log *store.Log) error {
	_, err := telemetry.Meter().Int64ObservableGauge("skillbus.consumer.lag",
		metric.WithDescription("Events that the slowest consumer of a role has yet to acknowledge."),
		metric.WithInt64Callback(func(ctx context.Context, o metric.Int64Observer) error {
			ctx, cancel := context.WithTimeout(ctx, probeTimeout)
			defer cancel()
			// Without NATS the lag is unknown, but the other metrics still matter.
			lags, _ := worker.Lags(ctx, b, log)
			worst := map[string]uint64{}
			for _, lag := range lags {
				worst[lag.Role] = max(worst[lag.Role], lag.Events)
			}
			for role, behind := range worst {
				o.Observe(int64(behind), metric.WithAttributes(attribute.String("role", role)))
			}
			return nil
		}))
	return err
}
