package store

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

var tombstoneSubject = events.Subject(events.Server, new(events.LogErased).Name())

// eachOn visits the messages on a subject, which may have wildcards, after a position.
// It asks the leader for one at a time, and gives no stubs.
func (l *Log) eachOn(ctx context.Context, subject string, after uint64, visit func(Message) error) error {
	for {
		stored, err := bus.RetryStream(ctx, l.bus, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
			return l.stream.GetMsg(ctx, after+1, jetstream.WithGetMsgSubject(subject))
		})
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		after = stored.Sequence
		if err := visit(Message{Position: after, Subject: stored.Subject, Body: stored.Data, Headers: headersOf(stored.Header)}); err != nil {
			return err
		}
	}
}

// readTombstones looks ahead of the fold for tombstones.
func (l *Log) readTombstones(ctx context.Context) error {
	return l.eachOn(ctx, tombstoneSubject, l.tombstones.Load().Last, func(m Message) error {
		// The fold reports a message that is no event, when it gets there.
		e, _ := m.Decode()
		l.tombstones.Store(l.tombstones.Load().With(e))
		return nil
	})
}

// nextOrStub returns what a reader at a position takes on its way to m: a stub, or m.
func (l *Log) nextOrStub(at uint64, m Message) Message {
	tombstones := l.tombstones.Load()
	stub := tombstones.Next(at, m.Position)
	if stub == nil {
		return m
	}
	if stub.Position < m.Position {
		m.Pending++
	} else if e, err := m.Decode(); !errors.Is(err, errMissing) && (err != nil || !tombstones.Covers(e)) {
		return m
	}
	return Message{
		Position: stub.Position, Subject: events.Subject(stub.Subject, stub.Data.Name()), Body: stub.Body,
		Pending: m.Pending, Headers: Headers{KnownLosses: stub.KnownLosses}, isStub: true,
	}
}
