package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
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
	a := appender{Log: l, request: requestOf(ctx), about: about, rule: rule}
	return bus.Retry(ctx, a.attempt)
}

// AppendCredential is Append for an event that issues a secret with this hash.
func (l *Log) AppendCredential(ctx context.Context, secretHash string, rule Rule) (events.Data, error) {
	a := appender{Log: l, request: requestOf(ctx), about: events.Server, secretHash: secretHash, rule: rule}
	return bus.Retry(ctx, a.attempt)
}

// appender is one call of Append, and what it carries from attempt to attempt.
type appender struct {
	*Log
	request           Request
	about, secretHash string
	rule              Rule

	isRetry bool
	// unconfirmed is the last event that was published with no clear answer.
	unconfirmed plan
	// subjectEnd is the position of the subject's newest message, if the last
	// conflict gave it.
	subjectEnd *uint64
}

func (a *appender) attempt(ctx context.Context) (events.Data, error) {
	release, err := a.appendLocks.lock(ctx, a.about)
	if err != nil {
		return nil, err
	}
	defer release()
	p, err := a.plan(ctx)
	if err != nil {
		return nil, err
	}
	if p.data == nil {
		return nil, nil
	}
	if p.storedAt == 0 {
		if p.storedAt, err = a.write(ctx, p); err != nil {
			return nil, err
		}
	}
	a.watermark.appended(ctx, p.storedAt, p.data)
	return p.data, nil
}

// plan catches up and asks the rule. A first attempt that has an event to write
// skips the round trip, since the write fails if its subject has changed. A
// refusal, or nothing to do, has no such check. Events about the server are as
// fresh as the request's own catch-up, and whatever has been folded since.
func (a *appender) plan(ctx context.Context) (plan, error) {
	if !a.isRetry {
		a.isRetry = true
		if p, _ := Peek(a.Log, a.decide); p.data != nil {
			return p, nil
		}
	}
	return Read(ctx, a.Log, a.decide)
}

// decide asks the rule, and recognises an event that an earlier attempt stored,
// in this process or another.
func (a *appender) decide(s *lifecycle.State) (plan, error) {
	if at := a.recent.position(a.unconfirmed.id); at > 0 && a.unconfirmed.data != nil {
		return plan{data: a.unconfirmed.data, storedAt: at}, nil
	}
	data, err := a.rule(s)
	if err != nil {
		return plan{}, err
	}
	if data == nil {
		return plan{}, nil
	}
	id := a.request.eventID(a.about, data)
	if at := a.recent.position(id); at > 0 {
		return plan{data: data, storedAt: at}, nil
	}
	if err := a.recent.checkDeadline(a.request, a.about); err != nil {
		return plan{}, err
	}
	losses, trace := s.Losses(a.about), s.DraftTrace(a.about, data)
	return plan{id: id, data: data, head: s.Head(a.about), folded: s.Position(), losses: losses, trace: trace}, nil
}

// write publishes the planned event, and returns once the state includes it.
func (a *appender) write(ctx context.Context, p plan) (position uint64, err error) {
	e := events.New(p.id, a.about, p.head.Next(p.data), time.Now(), p.data)
	e.TraceParent = p.trace
	e.Principal, _ = ctx.Value(principalKey{}).(string)
	defer telemetry.Appending(ctx, &e).End()
	after := p.head.Position
	if a.subjectEnd != nil && *a.subjectEnd <= p.folded {
		// The rule saw everything up to there. It differs from the head only if the
		// subject's last event has been lost, and the head would never match.
		after = *a.subjectEnd
	}
	position, err = a.publish(ctx, e, Headers{SecretHash: a.secretHash, KnownLosses: p.losses}, after)
	if conflict, ok := errors.AsType[conflictError](err); ok {
		a.subjectEnd = conflict.stored
		return 0, err
	}
	a.unconfirmed = p
	if err != nil {
		return 0, err
	}
	return position, a.waitStored(ctx, position)
}

// minFreeBytes is left free, because once a write has failed for lack of space,
// NATS answers no other on that stream until it is restarted.
const minFreeBytes = 128 << 10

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

// conflictError says that an append's condition did not hold.
type conflictError struct {
	// stored is the position of the subject's newest message, if NATS said.
	stored *uint64
}

func (conflictError) Error() string { return "another event came first" }
func (conflictError) Unwrap() error { return bus.ErrTryAgain }

func conflictOf(err error) (conflict conflictError, ok bool) {
	// A cluster gives the second code while another write is in flight.
	if !bus.HasCode(err, server.JSStreamWrongLastSequenceErrF, server.JSStreamWrongLastSequenceConstantErr) {
		return conflict, false
	}
	apiErr, _ := errors.AsType[*jetstream.APIError](err)
	var stored uint64
	if n, _ := fmt.Sscanf(apiErr.Description, "wrong last sequence: %d", &stored); n == 1 {
		conflict.stored = &stored
	}
	return conflict, true
}

func (l *Log) publish(ctx context.Context, e events.Event, headers Headers, after uint64) (uint64, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return 0, err
	}
	if free, _ := diskSpace(l.bus); free < minFreeBytes+int64(len(body)) {
		return 0, api.Refuse(api.Unavailable, "the server's disk is full, so nothing can be recorded; free some space and try again")
	}
	msg := Message{Subject: events.Subject(e.Subject, e.Data.Name()), Body: body, Headers: headers}.outgoing()
	ack, err := l.bus.JetStream.PublishMsg(ctx, msg, jetstream.WithExpectLastSequenceForSubject(after, events.Subject(e.Subject, "*")))
	if conflict, ok := conflictOf(err); ok {
		return 0, conflict
	}
	if err != nil {
		return 0, bus.ExplainFull(err)
	}
	return ack.Sequence, nil
}
