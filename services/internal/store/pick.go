package store

import (
	"context"
	"errors"
	"slices"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
)

const (
	// A request for one message costs about as much as scanning past scannedPerRequest.
	scannedPerRequest = 10
	// minScanned is the fewest positions that are worth a consumer.
	minScanned = 200
)

// Pick calls visit with the event at each of some positions, which must ascend. It
// passes over one that is trimmed, lost or unreadable. An erased event is visited
// without its text, even while that is still on disk.
func (l *Log) Pick(ctx context.Context, positions []uint64, visit func(events.Event) error) error {
	decode := func(m Message) error {
		e, erased := l.erasedEvent(m)
		if e.Data == nil {
			return nil
		}
		if erased {
			if stub, hadText := e.WithoutText(); hadText {
				e = stub
			}
		}
		return visit(e)
	}
	if n := len(positions); n >= minScanned && positions[n-1]-positions[0] < uint64(n)*scannedPerRequest {
		return l.Scan(ctx, positions[0]-1, positions[n-1], func(m Message) error {
			if _, wanted := slices.BinarySearch(positions, m.Position); wanted {
				return decode(m)
			}
			return nil
		})
	}
	for _, position := range positions {
		m, err := l.message(ctx, position)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			m = Message{Position: position, Subject: lostSubject}
		} else if err != nil {
			return err
		}
		if err := decode(l.nextOrStub(position-1, m)); err != nil {
			return err
		}
	}
	return nil
}
