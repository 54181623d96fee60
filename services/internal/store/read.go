package store

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// CatchUp returns once the state includes every event that was acknowledged,
// by any process, before the call.
func (l *Log) CatchUp(ctx context.Context) error {
	folded := l.folded.Load()
	end, err := l.end.find(ctx)
	if err != nil {
		return err
	}
	// In a cluster, the replica that feeds the fold may be ahead of the leader.
	if end < folded && !l.bus.Clustered() {
		l.stop(fmt.Errorf("the log ended at position %d and now ends at %d, so NATS has lost events; start again and run skillbus verify",
			folded, end))
		return context.Cause(l.folding)
	}
	return l.waitStored(ctx, end)
}

// Read catches up, and then answers a question from the state.
func Read[T any](ctx context.Context, l *Log, question func(*lifecycle.State) (T, error)) (T, error) {
	if err := l.CatchUp(ctx); err != nil {
		var none T
		return none, err
	}
	return Peek(l, question)
}

// Peek is Read for a caller that has just caught up.
func Peek[T any](l *Log, question func(*lifecycle.State) (T, error)) (answer T, err error) {
	l.View(func(s *lifecycle.State) { answer, err = question(s) })
	return answer, err
}

// View holds the state still while look runs. No pointer into the state may
// outlive the call.
func (l *Log) View(look func(*lifecycle.State)) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	look(l.state)
}

// waitStored is waitFolded for a position that NATS has given out. It returns even
// if the message there has since been lost.
func (l *Log) waitStored(ctx context.Context, position uint64) error {
	l.waitMu.Lock()
	l.stored.Store(max(l.stored.Load(), position))
	l.waitMu.Unlock()
	return l.waitFolded(ctx, position)
}

// waitFolded waits until the message at position has been folded.
func (l *Log) waitFolded(ctx context.Context, position uint64) error {
	l.waitMu.Lock()
	if l.folded.Load() >= position {
		l.waitMu.Unlock()
		return nil
	}
	reached := l.waiting[position]
	if reached == nil {
		reached = make(chan struct{})
		l.waiting[position] = reached
	}
	l.waitMu.Unlock()
	select {
	case <-reached:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-l.folding.Done():
		return context.Cause(l.folding)
	}
}

// markFolded ends each waitFolded that has reached its position.
func (l *Log) markFolded(folded uint64) {
	l.waitMu.Lock()
	defer l.waitMu.Unlock()
	wake := func(position uint64) {
		if reached := l.waiting[position]; reached != nil && position <= folded {
			close(reached)
			delete(l.waiting, position)
		}
	}
	// Only after a gap can more than one position have been reached.
	if folded == l.folded.Load()+1 {
		wake(folded)
	} else {
		for position := range l.waiting {
			wake(position)
		}
	}
	l.folded.Store(folded)
}

func (l *Log) message(ctx context.Context, position uint64) (Message, error) {
	stored, err := bus.RetryStream(ctx, l.bus, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return l.stream.GetMsg(ctx, position)
	})
	if err != nil {
		return Message{}, err
	}
	return Message{Position: position, Subject: stored.Subject, Body: stored.Data}, nil
}

// Event returns the event at a position.
func (l *Log) Event(ctx context.Context, position uint64) (events.Event, error) {
	m, err := l.message(ctx, position)
	if err != nil {
		return events.Event{}, fmt.Errorf("reading position %d of the log: %w", position, err)
	}
	return m.Decode()
}
