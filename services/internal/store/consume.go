package store

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/services/internal/bus"
)

// readAhead is how many decoded messages may wait for their visit.
const readAhead = 128

// readerConfig is that of a consumer which one process uses once.
func readerConfig(after uint64) jetstream.ConsumerConfig {
	return jetstream.ConsumerConfig{
		Name: "reader_" + rand.Text(), DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: after + 1,
		AckPolicy: jetstream.AckNonePolicy, Replicas: 1, MemoryStorage: true, InactiveThreshold: 30 * time.Second,
	}
}

// deleteReader frees one of the 1,000 consumers that NATS allows a stream. It does
// not wait, since the consumer may be lost with its node, and then expires by itself.
func (l *Log) deleteReader(consumer jetstream.Consumer) {
	go func() { _ = l.stream.DeleteConsumer(l.folding, consumer.CachedInfo().Name) }()
}

// consume reads through one consumer, for as long as that works. The client
// library's ordered consumer would repair itself, but in waits of ten seconds
// that nothing can cut short.
func (l *Log) consume(ctx context.Context, after uint64, behind func() bool, visit func(Message) error) error {
	consumer, err := bus.RetryStream(ctx, l.bus, func(ctx context.Context) (jetstream.Consumer, error) {
		return l.stream.CreateConsumer(ctx, readerConfig(after))
	})
	if err != nil {
		return asOutage(err)
	}
	defer l.deleteReader(consumer)
	messages, err := consumer.Messages()
	if err != nil {
		return err
	}
	defer messages.Stop()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, messages.Stop)

	// Decoding costs as much as folding, so each gets a core.
	decoded := make(chan Message, readAhead)
	var failure error
	go func() {
		defer close(decoded)
		failure = decodeAll(ctx, messages, decoded)
	}()
	stall := time.NewTimer(stallTimeout)
	defer stall.Stop()
	for ctx.Err() == nil {
		wasBehind := behind()
		stall.Reset(stallTimeout)
		select {
		case m, ok := <-decoded:
			if !ok {
				return failure
			}
			if err := visit(m); err != nil {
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

// decodeAll sends a consumer's messages in order, and returns why it could not go on.
func decodeAll(ctx context.Context, messages jetstream.MessagesContext, decoded chan<- Message) error {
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
		m := Message{
			Position: meta.Sequence.Stream, Subject: msg.Subject(), Body: msg.Data(), Pending: meta.NumPending,
			Headers: headersOf(msg.Headers()), stored: meta.Timestamp,
		}
		if e, err := m.Decode(); err == nil {
			m.event = &e
		}
		select {
		case decoded <- m:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
