package app

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// ProvideConsumer makes a subscriber's durable consumer, unless it is there. A
// new one starts at the beginning of the log. It outlives its token, so that the
// next token of that name goes on where the last one stopped.
func (g *Gate) ProvideConsumer(ctx context.Context, name string) error {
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
