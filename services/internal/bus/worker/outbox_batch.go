package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/services/internal/store"
)

// Batch is the items that one process has taken. No other gets them until the
// Hand is closed or the process dies.
//
// A lost acknowledgement only means that an item comes again, so none of them
// returns an error.
type Batch struct {
	box    *Outbox
	closed chan struct{}

	mu    sync.Mutex
	taken []jetstream.Msg
}

// Item is one event in a Hand.
type Item struct {
	store.Message
	// Tries counts the times that it has been taken, this one included.
	Tries int

	msg jetstream.Msg
}

// Hand returns an empty hand.
func (o *Outbox) Hand() *Batch {
	h := &Batch{box: o, closed: make(chan struct{})}
	go func() {
		for {
			select {
			case <-h.closed:
				return
			case <-time.After(outboxAckWait / 3):
				h.keep()
			}
		}
	}()
	return h
}

// Take returns once it has n more items, or has waited long enough.
func (h *Batch) Take(ctx context.Context, n int, wait time.Duration) (items []Item, err error) {
	batch, err := h.box.consumer.Fetch(n, jetstream.FetchMaxWait(wait))
	if err != nil {
		return nil, err
	}
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case msg, open := <-batch.Messages():
			if !open {
				return items, batch.Error()
			}
			h.mu.Lock()
			h.taken = append(h.taken, msg)
			h.mu.Unlock()
			meta, err := msg.Metadata()
			if err != nil {
				return nil, err
			}
			logged := store.Message{Position: meta.Sequence.Stream, Subject: msg.Subject(), Body: msg.Data(), Pending: meta.NumPending}
			items = append(items, Item{Message: logged, Tries: int(meta.NumDelivered), msg: msg})
		}
	}
}

// Close puts the items that are neither done nor postponed back at the front.
func (h *Batch) Close() {
	for _, msg := range h.keep() {
		// Unlike Nak, this waits for NATS, so the next Take cannot overtake it.
		if _, err := h.box.bus.Conn.Request(msg.Reply(), []byte("-NAK"), time.Second); err != nil {
			break
		}
	}
	close(h.closed)
}

// keep renews the hold on the messages that are not settled, and returns them.
func (h *Batch) keep() []jetstream.Msg {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.taken = slices.DeleteFunc(h.taken, func(msg jetstream.Msg) bool {
		return errors.Is(msg.InProgress(), jetstream.ErrMsgAlreadyAckd)
	})
	return slices.Clone(h.taken)
}

// Done removes the item from its outbox.
func (i Item) Done() { _ = i.msg.Ack() }

// Postpone lets the items behind this one go first, for a while.
func (i Item) Postpone(d time.Duration) { _ = i.msg.NakWithDelay(d) }
