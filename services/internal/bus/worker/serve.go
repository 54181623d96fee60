package worker

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	// maxInFlight keeps the disk busy while other requests wait on it.
	maxInFlight = 32
	subjectKey  = "subject"
	replyKey    = "reply"
)

// Serve answers a command. handle gets the caller from a
// state that has just caught up.
func Serve[Request, Reply any](r *Router, c bus.Command[Request, Reply], handle func(context.Context, lifecycle.Principal, Request) (Reply, error)) {
	r.add(c.Subject+".*", maxInFlight, r.requests, func(msg *message.Message) error {
		return r.inSpan(msg.Context(), msg, c.Subject, func(ctx context.Context) error {
			credential := strings.TrimPrefix(msg.Metadata[subjectKey], c.Subject+".")
			by, err := store.Read(ctx, r.Log, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Principal(credential) })
			if err != nil {
				return err
			}
			request, err := c.Decode(msg.Payload)
			if err != nil {
				return err
			}
			reply, err := handle(store.WithPrincipal(ctx, by.ID), by, request)
			if err != nil {
				return err
			}
			return respond(r, msg, reply, nil)
		})
	}, r.refusing, middleware.Recoverer)
}

// refusing answers a request whose handler failed.
func (r *Router) refusing(handle message.HandlerFunc) message.HandlerFunc {
	return func(msg *message.Message) ([]*message.Message, error) {
		_, err := handle(msg)
		if err == nil {
			return nil, nil
		}
		refusal, ok := errors.AsType[*api.Refusal](err)
		if !ok {
			slog.ErrorContext(msg.Context(), "a command failed", "worker", r.Role, "subject", msg.Metadata[subjectKey], "error", err)
			refusal = &api.Refusal{Code: api.Unavailable, Message: "the " + r.Role + " failed: " + cause(err.Error())}
		}
		return nil, respond(r, msg, refusal, nats.Header{bus.RefusalHeader: {string(refusal.Code)}})
	}
}

func respond[Body any](r *Router, request *message.Message, body Body, header nats.Header) error {
	if request.Metadata[replyKey] == "" {
		return nil
	}
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return r.Bus.Conn.PublishMsg(&nats.Msg{Subject: request.Metadata[replyKey], Header: header, Data: data})
}

// contextOf carries a request's trace, and what makes it safe to repeat.
func contextOf(request *nats.Msg) context.Context {
	ctx := telemetry.Extract(context.Background(), telemetry.NATSHeader(request.Header))
	id := request.Header.Get(bus.IDHeader)
	deadline, err := time.Parse(time.RFC3339Nano, request.Header.Get(bus.DeadlineHeader))
	if id == "" || err != nil {
		return ctx
	}
	return store.WithRequest(ctx, store.Request{ID: request.Subject + " " + id, Deadline: deadline})
}

func (r *Router) requests(ctx context.Context, subject string) (source, error) {
	sub, err := r.Bus.Conn.QueueSubscribeSync(subject, r.Role)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = sub.Drain() })
	return func(router chan<- *message.Message) error {
		request, err := sub.NextMsgWithContext(context.WithoutCancel(ctx))
		if errors.Is(err, nats.ErrSlowConsumer) {
			return nil // A flood overflowed the buffer; the senders ask again.
		} else if err != nil {
			return err
		}
		msg := message.NewMessage("", request.Data)
		msg.Metadata = message.Metadata{subjectKey: request.Subject, replyKey: request.Reply}
		msg.SetContext(contextOf(request))
		router <- msg
		select {
		case <-msg.Acked():
		case <-msg.Nacked():
		}
		return nil
	}, r.Bus.Conn.Flush()
}

// inSpan handles msg in a span. The message keeps it, so that whatever
// middleware makes of a failure is logged in the same trace.
func (r *Router) inSpan(ctx context.Context, msg *message.Message, name string, handle func(context.Context) error) error {
	ctx, span := telemetry.Start(ctx, r.Role+" "+name)
	msg.SetContext(ctx)
	defer telemetry.StartTask(r.Role, telemetry.SlowStuckAfter).End(nil)
	err := errPanicked
	defer func() { telemetry.End(span, err) }()
	slog.DebugContext(ctx, "handling a message", "worker", r.Role, "subject", msg.Metadata[subjectKey])
	err = handle(ctx)
	return err
}

var errPanicked = errors.New("the handler panicked")

// cause is a failure's report without the stack that follows a panic.
func cause(report string) string {
	cause, _, _ := strings.Cut(report, ", stacktrace: \n")
	return cause
}
