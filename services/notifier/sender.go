package notifier

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// idlePoll is how soon a request for work that NATS has lost is made again.
const idlePoll = 5 * time.Second

// sender empties one destination's outbox.
type sender struct {
	Destination
	notifier *Notifier
	outbox   *worker.Outbox
	failures metric.Int64Counter
	policy   retryPolicy
	lastSent time.Time
	// waking counts the wakes that wait for an answer.
	waking sync.WaitGroup
}

// run retries every failure until ctx ends. What it has not sent stays in the outbox.
func (s *sender) run(ctx context.Context) {
	task := telemetry.StartTask(role, telemetry.SlowStuckAfter)
	defer task.End(nil)
	defer s.waking.Wait()
	for ctx.Err() == nil {
		task.Beat()
		if err := s.sendNext(ctx); err != nil && bus.Sleep(ctx, time.Second) {
			slog.WarnContext(ctx, "cannot work on a destination's outbox", "destination", s.Name, "error", err)
			if err := s.outbox.Recreate(ctx); err != nil {
				bus.Sleep(ctx, idlePoll)
			}
		}
	}
}

// sendNext sends the next event, or the next burst.
func (s *sender) sendNext(ctx context.Context) error {
	batch := s.outbox.NewBatch()
	defer batch.Close()
	notices, err := s.take(ctx, batch, 1, idlePoll)
	if err != nil {
		return err
	}
	if len(notices) > 0 && s.forPeople {
		if notices, err = s.gather(ctx, batch, notices); err != nil {
			return err
		}
	}
	for _, m := range compose(notices, s.notifier.PublicURL) {
		if sent, err := s.deliver(ctx, m); !sent {
			return err
		}
	}
	return nil
}

// take returns the notices among the next n events, and acknowledges the rest.
func (s *sender) take(ctx context.Context, batch *worker.Batch, n int, wait time.Duration) (notices []notice, err error) {
	items, err := batch.Take(ctx, n, wait)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, nil
	}
	if err := s.notifier.Log.CatchUp(ctx); err != nil {
		return nil, err
	}
	for _, item := range items {
		e, err := item.Decode()
		if errors.Is(err, events.ErrNewerFormat) {
			return nil, err
		}
		// The log itself reports a message that is no event.
		if n := s.noticeOf(s.notifier.Log, item, e); err == nil && s.wants(n) {
			notices = append(notices, n)
		} else {
			item.Done()
		}
	}
	return notices, nil
}

// deliver makes one attempt, and settles the message's events accordingly.
func (s *sender) deliver(ctx context.Context, m message) (sent bool, err error) {
	ctx, span := telemetry.Start(telemetry.Continue(ctx, m.about[0].Event), role+" "+s.Type)
	defer span.End()
	if s.wakes != "" {
		return false, s.wakeAgent(ctx, m)
	}
	if m, err = s.notifier.withOutput(ctx, m); err != nil {
		return false, err
	}
	err = s.attempt(ctx, m)
	if f, ok := errors.AsType[*failure](err); ok {
		return false, s.retry(ctx, m.about, f)
	} else if err != nil {
		return false, err
	}
	for _, n := range m.about {
		n.item.Done()
	}
	s.lastSent = time.Now()
	err = s.report(ctx, nil, 0)
	return err == nil, err
}

// attempt sends, and counts a failure. Cancellation is not one.
func (s *sender) attempt(ctx context.Context, m message) error {
	err := s.send(ctx, m)
	if err == nil {
		return nil
	} else if ctx.Err() != nil {
		return ctx.Err()
	}
	trace.SpanFromContext(ctx).SetStatus(codes.Error, err.Error())
	s.failures.Add(ctx, 1, s.attributes())
	return err
}

// report tells the pages how an attempt went, and the log when that changes.
func (s *sender) report(ctx context.Context, f *failure, setAside int) error {
	reason := ""
	if f != nil {
		reason = f.reason
	}
	changed, err := s.outbox.Report(ctx, reason, setAside)
	if changed && f == nil {
		slog.InfoContext(ctx, "a destination works again", "destination", s.Name)
	} else if changed {
		slog.WarnContext(ctx, "a destination is failing", "destination", s.Name, "error", reason, "set_aside", setAside)
	}
	return err
}
