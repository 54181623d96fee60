package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func (l *Log) fold(m Message) error {
	e, err := m.Decode()
	if errors.Is(err, events.ErrNewerFormat) {
		return fmt.Errorf("position %d: %w", m.Position, err)
	} else if err != nil && !errors.Is(err, errMissing) {
		slog.Error("set aside a message in the log that is no event", "position", m.Position, "subject", m.Subject, "error", err)
	}
	fresh, failure := l.refold(m, e)
	if failure != nil {
		return asOutage(failure)
	}
	l.mu.Lock()
	if fresh != nil {
		l.state = fresh
		defer l.waiters.wakeAll()
	} else {
		apply(l.state, m, e, err)
	}
	if err == nil {
		l.recent.add(e)
		for _, observer := range l.observers {
			observer(e)
		}
	}
	l.mu.Unlock()
	l.markFolded(m.Position)
	l.waiters.wake(l.state.Touched()) // Only this goroutine changes the state.
	return nil
}

// apply folds in a message, given what its Decode returned.
func apply(s *lifecycle.State, m Message, e events.Event, err error) {
	switch {
	case err == nil:
		s.Apply(lifecycle.Record{Event: e, SecretHash: m.Headers.SecretHash, KnownLosses: m.Headers.KnownLosses})
	case errors.Is(err, errMissing):
		s.ApplyMissing(m.Position)
	default:
		s.ApplyUnreadable(m.Position, m.about())
	}
}

// rebuild reads the stream afresh into a state of its own, as a process that
// started now would.
func (l *Log) rebuild(ctx context.Context) (*lifecycle.State, error) {
	for {
		known, s := l.tombstones.Load(), lifecycle.NewState()
		// The second round brings the notice of any trim that ran during the first.
		for range 2 {
			end, err := l.end.find(ctx)
			if err != nil {
				return nil, err
			}
			if err := l.foldInto(ctx, s, end); err != nil {
				return nil, err
			}
		}
		// An erasure may have deleted events meanwhile.
		if err := l.CatchUp(ctx); err != nil {
			return nil, err
		}
		if l.tombstones.Load() == known {
			return s, nil
		}
	}
}

// foldInto brings a state of the caller's own up to a position.
func (l *Log) foldInto(ctx context.Context, s *lifecycle.State, through uint64) error {
	if err := l.Scan(ctx, s.Position(), through, func(m Message) error {
		e, err := m.Decode()
		if errors.Is(err, events.ErrNewerFormat) {
			return err
		}
		apply(s, m, e, err)
		return nil
	}); err != nil {
		return err
	}
	s.ApplyMissing(through)
	return nil
}

// refold returns a new state up to and including m, if a tombstone has made the
// present one wrong. Otherwise it returns nil.
func (l *Log) refold(m Message, e events.Event) (*lifecycle.State, error) {
	if m.Subject == tombstoneSubject {
		l.tombstones.Store(l.tombstones.Load().With(e))
	}
	// A process that lags can meet an erasure's gap before its tombstone.
	isGap := m.Position > l.folded.Load()+1 || m.Subject == lostSubject
	if isGap && m.Position > l.openedAt {
		if err := l.readTombstones(l.folding); err != nil {
			return nil, err
		}
	}
	if l.tombstones.Load() == l.foldedWith {
		return nil, nil
	}
	for {
		known, fresh := l.tombstones.Load(), lifecycle.NewState()
		if err := l.foldInto(l.folding, fresh, m.Position); err != nil {
			return nil, err
		}
		// Another erasure may have deleted events meanwhile.
		if err := l.readTombstones(l.folding); err != nil {
			return nil, err
		}
		if l.tombstones.Load() == known {
			l.foldedWith = known
			return fresh, nil
		}
	}
}
