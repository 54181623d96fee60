package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// DropConsumers deletes the consumer of each subscriber that was revoked before
// a time and has had no token since.
func (l *Log) DropConsumers(ctx context.Context, before time.Time) error {
	revoked, err := l.lastRevocations(ctx)
	if err != nil {
		return err
	}
	for name, at := range revoked {
		holder, _ := Peek(l, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Named(name) })
		if holder.Role == api.Subscriber || !at.Before(before) {
			continue
		}
		if err := l.stream.DeleteConsumer(ctx, name); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
	}
	return nil
}

// lastRevocations says when a token of each name was last revoked.
func (l *Log) lastRevocations(ctx context.Context) (map[string]time.Time, error) {
	revocations := jetstream.WithGetMsgSubject(events.Subject(events.Server, new(events.TokenRevoked).Name()))
	times := map[string]time.Time{}
	for next := uint64(1); ; {
		stored, err := l.stream.GetMsg(ctx, next, revocations)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return times, l.CatchUp(ctx)
		} else if err != nil {
			return nil, err
		}
		// The fold has already reported a message that is no event.
		e, _ := Message{Position: stored.Sequence, Subject: stored.Subject, Body: stored.Data}.Decode()
		if revoked, ok := e.Data.(*events.TokenRevoked); ok {
			times[revoked.Token] = e.Time
		}
		next = stored.Sequence + 1
	}
}
