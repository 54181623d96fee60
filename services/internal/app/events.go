package app

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Events calls send with each event after a position, and idle whenever no more
// are waiting. It stops at the end of the log, or with follow when ctx ends or
// the caller's token does. Only owners and auditors get the events about the server.
func (c Caller) Events(ctx context.Context, after uint64, follow bool, send func(events.Event) error, idle func()) error {
	if err := c.Authorize(lifecycle.ReadEvents, lifecycle.Target{}); err != nil {
		return err
	}
	aboutServer, end := c.mayInspect(), c.Position()
	if follow && after >= end {
		after = end
		idle()
	}
	ctx, cancel := c.gate.untilClosing(ctx)
	defer cancel()
	if !c.Expires.IsZero() {
		defer time.AfterFunc(time.Until(c.Expires), cancel).Stop()
	}
	visit := func(m store.Message) error {
		if err := c.Authorize(lifecycle.ReadEvents, lifecycle.Target{}); err != nil {
			return err
		}
		// The fold has already reported a message that is no event.
		if e, err := m.Decode(); err == nil && (e.Subject != events.Server || aboutServer) {
			if err := send(e); err != nil {
				return err
			}
		}
		if m.Pending == 0 {
			idle()
		}
		return nil
	}
	if follow {
		return c.gate.Log.Follow(ctx, after, visit)
	}
	return c.gate.Log.Scan(ctx, after, end, visit)
}

// EnsureConsumer makes a subscriber's durable consumer, unless it is there. A
// new one starts at the beginning of the log. It outlives its token, so that the
// next token of that name goes on where the last one stopped.
func (g *Gate) EnsureConsumer(ctx context.Context, name string) error {
	_, err := bus.Retry(ctx, func(ctx context.Context) (jetstream.Consumer, error) {
		consumer, err := g.Bus.JetStream.Consumer(ctx, events.Stream, name)
		if !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return consumer, err
		}
		return g.Bus.JetStream.CreateConsumer(ctx, events.Stream, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: events.SkillSubjects,
			AckPolicy: jetstream.AckExplicitPolicy, AckWait: 30 * time.Second, MaxAckPending: 1000,
			// After this long, accounts.conf forgets where a pull's messages go.
			MaxRequestExpires: 10 * time.Minute,
		})
	})
	return err
}
