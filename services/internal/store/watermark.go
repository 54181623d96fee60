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

func (w *watermark) read(ctx context.Context) (storedWatermark, error) {
	msg, err := w.stream.GetLastMsgForSubject(ctx, watermarkSubject)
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
func (w *watermark) appended(ctx context.Context, position uint64, data events.Data) {
	urgent := !events.Trimmable(data)
	switch data.(type) {
	case *events.SkillCreated, *events.SkillScanned:
		urgent = false
	}
	w.mu.Lock()
	w.reached = max(w.reached, position)
	if !urgent && w.timer == nil {
		w.timer = time.AfterFunc(watermarkDelay, func() { w.write(context.Background()) })
	}
	w.mu.Unlock()
	if urgent {
		w.write(ctx)
	}
}

// write stores the watermark. A failure is no reason to fail an append that stands.
func (w *watermark) write(ctx context.Context) {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.mu.Lock()
	reached := w.reached
	if w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
	w.mu.Unlock()
	if reached <= w.written {
		return
	}
	// A write that fails is not repeated, or appends would queue behind an outage.
	w.written = reached
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), watermarkTimeout)
	defer cancel()
	if err := w.raise(ctx, reached); err != nil {
		slog.WarnContext(ctx, "the log's length was not recorded", "error", err)
	}
}

// raise replaces only the watermark that it has seen, so a slow process never moves
// another's backwards.
func (w *watermark) raise(ctx context.Context, position uint64) error {
	for w.stored.position < position {
		unchanged := jetstream.WithExpectLastSequencePerSubject(w.stored.sequence)
		ack, err := w.js.Publish(ctx, watermarkSubject, strconv.AppendUint(nil, position, 10), unchanged)
		if err == nil {
			w.stored = storedWatermark{position, ack.Sequence}
			return nil
		}
		if _, conflict := conflictOf(err); !conflict {
			return err
		}
		if w.stored, err = w.read(ctx); err != nil {
			return err
		}
	}
	return nil
}
