package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// stallTimeout is how long a reader waits for a message that it knows was stored.
const stallTimeout = time.Second

var (
	errStalled      = errors.New("the consumer has stalled")
	errConsumerLost = errors.New("the consumer has gone, or a delivery was dropped")
)

// asOutage has a reader start again if err is a failure to reach NATS.
func asOutage(err error) error {
	if api.CodeOf(err) == api.Unavailable {
		return errConsumerLost
	}
	return err
}

// reader reads a stream in order. The client library's ordered consumer would repair
// itself, but in waits of ten seconds that nothing can cut short.
type reader[T any] struct {
	bus    *bus.Bus
	stream jetstream.Stream
	// lifetime is that of the stream's user, and bounds the deletion of a consumer.
	lifetime context.Context
	// batch is how many messages are asked for at once.
	batch int
	// decode runs ahead of visit, on a core of its own.
	decode func(jetstream.Msg, *jetstream.MsgMetadata) T
	visit  func(T) error
	// isBehind reports whether there is known to be more. A consumer that is lost with
	// its node gives no error, and only that shows it.
	isBehind func() bool
}

// consume reads on from a sequence through one consumer, for as long as that works.
// After errStalled or errConsumerLost, another may.
func (r reader[T]) consume(ctx context.Context, after uint64) error {
	consumer, err := bus.RetryStream(ctx, r.bus, func(ctx context.Context) (jetstream.Consumer, error) {
		return r.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
			Name: "reader_" + rand.Text(), DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1,
			AckPolicy: jetstream.AckNonePolicy, Replicas: 1, MemoryStorage: true, InactiveThreshold: 30 * time.Second,
		})
	})
	if err != nil {
		return asOutage(err)
	}
	defer r.deleteConsumer(consumer)
	messages, err := consumer.Messages(jetstream.PullMaxMessages(r.batch))
	if err != nil {
		return err
	}
	defer messages.Stop()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, messages.Stop)

	decoded := make(chan T, r.batch/4)
	var failure error
	go func() {
		defer close(decoded)
		failure = r.decodeAll(ctx, messages, decoded)
	}()
	stall := time.NewTimer(stallTimeout)
	defer stall.Stop()
	for ctx.Err() == nil {
		wasBehind := r.isBehind()
		stall.Reset(stallTimeout)
		select {
		case m, ok := <-decoded:
			if !ok {
				return failure
			}
			if err := r.visit(m); err != nil {
				return err
			}
		case <-stall.C:
			if wasBehind {
				return errStalled
			}
		}
	}
	return ctx.Err()
}

// deleteConsumer frees one of the 1,000 that NATS allows a stream. It does not wait,
// since the consumer may be lost with its node, and then expires by itself.
func (r reader[T]) deleteConsumer(consumer jetstream.Consumer) {
	go func() { _ = r.stream.DeleteConsumer(r.lifetime, consumer.CachedInfo().Name) }()
}

// decodeAll sends a consumer's messages in order, and returns why it could not go on.
func (r reader[T]) decodeAll(ctx context.Context, messages jetstream.MessagesContext, decoded chan<- T) error {
	for delivered := uint64(1); ; delivered++ {
		msg, err := messages.Next()
		if errors.Is(err, jetstream.ErrConnectionClosed) {
			return err
		} else if err != nil {
			return errConsumerLost
		}
		meta, err := msg.Metadata()
		if err != nil {
			return err
		}
		if meta.Sequence.Consumer != delivered {
			return errConsumerLost
		}
		select {
		case decoded <- r.decode(msg, meta):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
