package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Batch is the items that one process has taken. No other gets them until the
// Batch is closed or the process dies.
//
// A lost acknowledgement only means that an item comes again, so none of them
// returns an error.
type Batch struct {
	outbox *Outbox
	stop   func()

	mu    sync.Mutex
	taken []jetstream.Msg
}

// Item is one event in a Batch.
type Item struct {
	store.Message
	// Attempts counts the times that it has been taken, this one included.
	Attempts int

	msg jetstream.Msg
}

// NewBatch returns an empty batch, which extends its items' ack deadlines until Close.
func (o *Outbox) NewBatch() *Batch {
	open, cancel := context.WithCancel(context.Background())
	b := &Batch{outbox: o, stop: cancel}
	go func() {
		for bus.Sleep(open, outboxAckWait/3) {
			b.extendAcks()
		}
	}()
	return b
}

// Take returns once it has n more items, or has waited long enough.
func (b *Batch) Take(ctx context.Context, n int, wait time.Duration) (items []Item, err error) {
	fetched, err := b.outbox.consumer.Fetch(n, jetstream.FetchMaxWait(wait))
	if err != nil {
		return nil, err
	}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case msg, open := <-fetched.Messages():
			if !open {
				return items, fetched.Error()
			}
			b.mu.Lock()
			b.taken = append(b.taken, msg)
			b.mu.Unlock()
			meta, err := msg.Metadata()
			if err != nil {
				return nil, err
			}
			logged := store.Message{Position: meta.Sequence.Stream, Subject: msg.Subject(), Body: msg.Data(), Pending: meta.NumPending}
			items = append(items, Item{Message: logged, Attempts: int(meta.NumDelivered), msg: msg})
		}
	}
}

// Close puts the items that are neither done nor postponed back at the front.
func (b *Batch) Close() {
	for _, msg := range b.extendAcks() {
		// Unlike Nak, this waits for NATS, so the next Take cannot overtake it.
		if _, err := b.outbox.bus.Conn.Request(msg.Reply(), []byte("-NAK"), time.Second); err != nil {
			break
		}
	}
	b.stop()
}

// extendAcks extends the ack deadline of the messages that are not settled, and returns them.
func (b *Batch) extendAcks() []jetstream.Msg {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taken = slices.DeleteFunc(b.taken, func(msg jetstream.Msg) bool {
		return errors.Is(msg.InProgress(), jetstream.ErrMsgAlreadyAckd)
	})
	return slices.Clone(b.taken)
}

// Done removes the item from its outbox.
func (i Item) Done() { _ = i.msg.Ack() }

// Postpone lets the items behind this one go first, for a while.
func (i Item) Postpone(d time.Duration) { _ = i.msg.NakWithDelay(d) }
