package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// MarkStream holds one message: a position that the log has reached.
	MarkStream  = "SKILLBUS_MARK"
	markSubject = "skillbus.mark"
	markDelay   = time.Second
	markTimeout = 2 * time.Second
)

// mark keeps the log's length outside the log. NATS recovers a file whose end
// is lost or damaged by cutting it short, and what is left looks whole.
//
// The mark follows the log and never leads it, so a crash raises no false alarm.
type mark struct {
	js     jetstream.JetStream
	stream jetstream.Stream

	mu      sync.Mutex
	reached uint64
	timer   *time.Timer

	writing sync.Mutex
	written uint64
	// stored is the mark as this process last saw it.
	stored storedMark
}

// storedMark is a position in the log, and the sequence of the message that holds it.
type storedMark struct{ position, sequence uint64 }

func (m *mark) read(ctx context.Context) (storedMark, error) {
	msg, err := m.stream.GetLastMsgForSubject(ctx, markSubject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return storedMark{}, nil
	} else if err != nil {
		return storedMark{}, err
	}
	position, err := strconv.ParseUint(string(msg.Data), 10, 64)
	if err != nil {
		return storedMark{}, fmt.Errorf("the stream %s holds no position; delete it", MarkStream)
	}
	return storedMark{position, msg.Sequence}, nil
}

// openMark fills each position that the log has lost from its end with a
// placeholder. Every process then sees the loss, and no position is used twice.
func (l *Log) openMark(ctx context.Context) error {
	stream, err := l.bus.Stream(ctx, jetstream.StreamConfig{
		Name: MarkStream, Subjects: []string{markSubject}, Storage: jetstream.FileStorage, MaxMsgsPerSubject: 1,
	})
	if err != nil {
		return err
	}
	l.mark = &mark{js: l.bus.JetStream, stream: stream}
	l.mark.stored, err = bus.Retry(ctx, l.mark.read)
	marked := l.mark.stored.position
	for filled := false; err == nil && !filled; {
		filled, err = bus.Retry(ctx, func(ctx context.Context) (bool, error) { return l.fill(ctx, marked) })
	}
	return err
}

// fill adds one placeholder, or reports that the log reaches the mark.
func (l *Log) fill(ctx context.Context, marked uint64) (bool, error) {
	end, err := l.end.ask(ctx)
	if err != nil || end >= marked {
		return true, err
	}
	_, err = l.bus.JetStream.Publish(ctx, lostSubject, nil, jetstream.WithExpectLastSequence(end))
	if _, ok := conflictOf(err); ok {
		return false, nil // Another process is filling too.
	}
	return false, err
}

// appended moves the mark: before a decision is acknowledged, and within a
// moment for the frequent events whose loss gives no agent more than it had.
func (m *mark) appended(ctx context.Context, position uint64, data events.Data) {
	urgent := !events.Trimmable(data)
	switch data.(type) {
	case *events.SkillCreated, *events.SkillScanned:
		urgent = false
	}
	m.mu.Lock()
	m.reached = max(m.reached, position)
	if !urgent && m.timer == nil {
		m.timer = time.AfterFunc(markDelay, func() { m.write(context.Background()) })
	}
	m.mu.Unlock()
	if urgent {
		m.write(ctx)
	}
}

// write stores the mark. A failure is no reason to fail an append that stands.
func (m *mark) write(ctx context.Context) {
	m.writing.Lock()
	defer m.writing.Unlock()
	m.mu.Lock()
	reached := m.reached
	if m.timer != nil {
		m.timer.Stop()
		m.timer = nil
	}
	m.mu.Unlock()
	if reached <= m.written {
		return
	}
	// A write that fails is not repeated, or appends would queue behind an outage.
	m.written = reached
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), markTimeout)
	defer cancel()
	if err := m.raise(ctx, reached); err != nil {
		slog.WarnContext(ctx, "the log's length was not recorded", "error", err)
	}
}

// raise replaces only the mark that it has seen, so a slow process never moves
// another's backwards.
func (m *mark) raise(ctx context.Context, position uint64) error {
	for m.stored.position < position {
		ack, err := m.js.Publish(ctx, markSubject, strconv.AppendUint(nil, position, 10), jetstream.WithExpectLastSequencePerSubject(m.stored.sequence))
		if err == nil {
			m.stored = storedMark{position, ack.Sequence}
			return nil
		}
		if _, conflict := conflictOf(err); !conflict {
			return err
		}
		if m.stored, err = m.read(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (m *mark) close() { m.write(context.Background()) }
