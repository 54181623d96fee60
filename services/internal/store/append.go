package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// Rule decides what to append: one event, nil for nothing, or a refusal. It
// may be asked more than once.
type Rule func(*lifecycle.State) (events.Data, error)

// Append stores what rule decides about a skill or events.Server, on condition
// that nothing else about it was appended since the state that rule saw. If
// something was, it asks again.
//
// It returns the event's data, or nil if there was nothing to append. By then
// the event is on disk and in this process's state.
func (l *Log) Append(ctx context.Context, about string, rule Rule) (events.Data, error) {
	return l.append(ctx, about, "", rule)
}

// AppendCredential is Append for an event that issues a secret with this hash.
func (l *Log) AppendCredential(ctx context.Context, secretHash string, rule Rule) (events.Data, error) {
	return l.append(ctx, events.Server, secretHash, rule)
}

func (l *Log) append(ctx context.Context, about, secretHash string, rule Rule) (events.Data, error) {
	request := requestOf(ctx)
	// sent is the last event whose fate is unknown.
	var sent plan
	// stored is where NATS last said that the subject's newest message is.
	var stored *uint64
	first := true
	return bus.Retry(ctx, func(ctx context.Context) (events.Data, error) {
		// An append that succeeds proves that the state was fresh enough, so
		// the first try saves the round trip. Any other answer has no such proof.
		p, err := l.decide(request, about, rule, sent)
		if !first || p.data == nil {
			if err := l.CatchUp(ctx); err != nil {
				return nil, err
			}
			p, err = l.decide(request, about, rule, sent)
		}
		first = false
		if p.data == nil {
			return nil, err
		} else if p.storedAt > 0 {
			l.watermark.appended(ctx, p.storedAt, p.data)
			return p.data, nil
		}

		e := events.New(p.id, about, p.head.Next(p.data), time.Now(), p.data)
		e.TraceParent = p.trace
		e.Principal, _ = ctx.Value(principalKey{}).(string)
		defer telemetry.Appending(ctx, &e).End()
		after := p.head.Position
		if stored != nil && *stored <= p.folded {
			// The rule saw everything up to there. That is not the head only if
			// damage has taken the subject's last event.
			after = *stored
		}
		position, err := l.publish(ctx, e, Headers{SecretHash: secretHash, KnownLosses: p.losses}, after)
		if conflict, ok := errors.AsType[conflictError](err); ok {
			stored = conflict.stored
		} else {
			sent = p
		}
		if err != nil {
			return nil, err
		}
		if err := l.waitStored(ctx, position); err != nil {
			return nil, err
		}
		l.watermark.appended(ctx, position, p.data)
		return p.data, nil
	})
}

// minFreeBytes is left free, because once a write has failed for lack of space,
// NATS answers no other on that stream until it is restarted.
const minFreeBytes = 128 << 10

// WatchDisk makes appends stop just before the disk that holds dir is full.
func (l *Log) WatchDisk(dir string) { l.disk.Watch(dir) }

// plan is what a rule decided, with what the append needs of the state it saw.
type plan struct {
	id   string
	data events.Data
	// storedAt is the event's position, if an earlier attempt has stored it.
	storedAt uint64

	head   lifecycle.Head
	folded uint64
	losses int
	trace  string
}

// decide asks the rule, unless the event that was sent has landed after all.
func (l *Log) decide(request Request, about string, rule Rule, sent plan) (plan, error) {
	return Peek(l, func(s *lifecycle.State) (plan, error) {
		if sent.storedAt = l.recent.position(sent.id); sent.data != nil && sent.storedAt > 0 {
			return sent, nil
		}
		data, err := rule(s)
		if err != nil || data == nil {
			return plan{}, err
		}
		id := request.eventID(about, data)
		if landed := l.recent.position(id); landed > 0 {
			return plan{data: data, storedAt: landed}, nil
		}
		if err := l.recent.checkDeadline(request, about); err != nil {
			return plan{}, err
		}
		return plan{id: id, data: data, head: s.Head(about), folded: s.Position(), losses: s.Losses(about), trace: s.DraftTrace(about, data)}, nil
	})
}

// conflictError says that an append's condition did not hold.
type conflictError struct {
	// stored is the position of the subject's newest message, if NATS said.
	stored *uint64
}

func (conflictError) Error() string { return "another event came first" }
func (conflictError) Unwrap() error { return bus.ErrTryAgain }

func conflictOf(err error) (conflict conflictError, ok bool) {
	apiErr, ok := errors.AsType[*jetstream.APIError](err)
	// A cluster gives the second code while another write is in flight.
	if !ok || apiErr.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequence && apiErr.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequenceConstant {
		return conflict, false
	}
	var stored uint64
	if n, _ := fmt.Sscanf(apiErr.Description, "wrong last sequence: %d", &stored); n == 1 {
		conflict.stored = &stored
	}
	return conflict, true
}

func (l *Log) publish(ctx context.Context, e events.Event, notes Headers, after uint64) (uint64, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return 0, err
	}
	if free, _ := l.disk.Space(); free < minFreeBytes+int64(len(body)) {
		return 0, api.Refuse(api.Unavailable, "the server's disk is full, so nothing can be recorded; free some space and try again")
	}
	msg := Message{Subject: events.Subject(e.Subject, e.Data.Name()), Body: body, Headers: notes}.outgoing()
	ack, err := l.bus.JetStream.PublishMsg(ctx, msg, jetstream.WithExpectLastSequenceForSubject(after, events.Subject(e.Subject, "*")))
	if conflict, ok := conflictOf(err); ok {
		return 0, conflict
	}
	if err != nil {
		return 0, bus.ExplainFull(err)
	}
	return ack.Sequence, nil
}
