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
	// WatermarkStream holds one message: a position that the log has reached.
	WatermarkStream  = "SKILLBUS_MARK"
	watermarkSubject = "skillbus.mark"
	watermarkDelay   = time.Second
	watermarkTimeout = 2 * time.Second
)

// watermark keeps the log's length outside the log. NATS recovers a file whose end
// is lost or damaged by cutting it short, and what is left looks whole.
//
// It is written after the log, so a crash between the two is not taken for a loss.
type watermark struct {
	js     jetstream.JetStream
	stream jetstream.Stream

	mu      sync.Mutex
	reached uint64
	timer   *time.Timer

	writing sync.Mutex
	written uint64
	// stored is the watermark as this process last saw it.
	stored storedWatermark
}

// storedWatermark is a position in the log, and the sequence of the message that holds it.
type storedWatermark struct{ position, sequence uint64 }

func (m *watermark) read(ctx context.Context) (storedWatermark, error) {
	msg, err := m.stream.GetLastMsgForSubject(ctx, watermarkSubject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return storedWatermark{}, nil
	} else if err != nil {
		return storedWatermark{}, err
	}
	position, err := strconv.ParseUint(string(msg.Data), 10, 64)
	if err != nil {
		return storedWatermark{}, fmt.Errorf("the stream %s holds no position; delete it", WatermarkStream)
	}
	return storedWatermark{position, msg.Sequence}, nil
}

// openWatermark fills each position that the log has lost from its end with a
// placeholder. Every process then sees the loss, and no position is used twice.
func (l *Log) openWatermark(ctx context.Context) error {
	stream, err := l.bus.Stream(ctx, jetstream.StreamConfig{
		Name: WatermarkStream, Subjects: []string{watermarkSubject}, Storage: jetstream.FileStorage, MaxMsgsPerSubject: 1,
	})
	if err != nil {
		return err
	}
	l.watermark = &watermark{js: l.bus.JetStream, stream: stream}
	l.watermark.stored, err = bus.Retry(ctx, l.watermark.read)
	marked := l.watermark.stored.position
	for filled := false; err == nil && !filled; {
		filled, err = bus.Retry(ctx, func(ctx context.Context) (bool, error) { return l.appendPlaceholder(ctx, marked) })
	}
	return err
}

// appendPlaceholder adds one placeholder, or reports that the log reaches the watermark.
func (l *Log) appendPlaceholder(ctx context.Context, marked uint64) (bool, error) {
	end, err := l.end.query(ctx)
	if err != nil {
		return false, err
	}
	if end >= marked {
		return true, nil
	}
	_, err = l.bus.JetStream.Publish(ctx, lostSubject, nil, jetstream.WithExpectLastSequence(end))
	if _, ok := conflictOf(err); ok {
		return false, nil // Another process is filling too.
	}
	return false, err
}

// appended raises the watermark. For a decision it does so before returning. Drafts,
// scans and runs are batched, since losing one gives no agent more rights.
func (m *watermark) appended(ctx context.Context, position uint64, data events.Data) {
	urgent := !events.Trimmable(data)
	switch data.(type) {
	case *events.SkillCreated, *events.SkillScanned:
		urgent = false
	}
	m.mu.Lock()
	m.reached = max(m.reached, position)
	if !urgent && m.timer == nil {
		m.timer = time.AfterFunc(watermarkDelay, func() { m.write(context.Background()) })
	}
	m.mu.Unlock()
	if urgent {
		m.write(ctx)
	}
}

// write stores the watermark. A failure is no reason to fail an append that stands.
func (m *watermark) write(ctx context.Context) {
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), watermarkTimeout)
	defer cancel()
	if err := m.raise(ctx, reached); err != nil {
		slog.WarnContext(ctx, "the log's length was not recorded", "error", err)
	}
}

// raise replaces only the watermark that it has seen, so a slow process never moves
// another's backwards.
func (m *watermark) raise(ctx context.Context, position uint64) error {
	for m.stored.position < position {
		unchanged := jetstream.WithExpectLastSequencePerSubject(m.stored.sequence)
		ack, err := m.js.Publish(ctx, watermarkSubject, strconv.AppendUint(nil, position, 10), unchanged)
		if err == nil {
			m.stored = storedWatermark{position, ack.Sequence}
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
