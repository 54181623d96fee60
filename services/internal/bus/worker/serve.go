package worker

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// Handler answers one request. The log has just caught up, and by is the sender.
type Handler[Request, Reply any] func(ctx context.Context, by lifecycle.Principal, request Request) (Reply, error)

// Serve answers a command. A request whose handler fails or panics gets a refusal.
func Serve[Request, Reply any](r *Router, c bus.Command[Request, Reply], handle Handler[Request, Reply]) {
	answer := func(ctx context.Context, msg *nats.Msg) (err error) {
		defer recoverTo(ctx, &err)
		credential := strings.TrimPrefix(msg.Subject, c.Subject+".")
		by, err := store.Read(ctx, r.Log, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Principal(credential) })
		if err != nil {
			return err
		}
		request, err := bus.Decode[Request](msg.Data)
		if err != nil {
			return err
		}
		reply, err := handle(store.WithPrincipal(ctx, by.ID), by, request)
		if err != nil {
			return err
		}
		return bus.Respond(msg, reply)
	}
	r.handlers[c.Subject+".*"] = func(msg *nats.Msg) {
		defer telemetry.StartTask(r.Role, telemetry.SlowStuckAfter).End(nil)
		ctx, span := telemetry.Start(contextOf(msg), r.Role+" "+c.Subject)
		slog.DebugContext(ctx, "handling a message", "worker", r.Role, "subject", msg.Subject)
		err := answer(ctx, msg)
		telemetry.End(span, err)
		if err == nil {
			return
		}
		if api.CodeOf(err) == "" {
			slog.ErrorContext(ctx, "a command failed", "worker", r.Role, "subject", msg.Subject, "error", err)
			err = api.Refuse(api.Unavailable, "the %s failed: %v", r.Role, err)
		}
		bus.Refuse(msg, err)
	}
}

// recoverTo turns a panic into an error. The stack goes to the log, not the sender.
func recoverTo(ctx context.Context, err *error) {
	if fault := recover(); fault != nil {
		slog.ErrorContext(ctx, "a handler panicked", "stack", string(debug.Stack()))
		*err = fmt.Errorf("panic occurred: %#v", fault)
	}
}

// contextOf carries a request's trace, and the ID that makes it safe to repeat.
func contextOf(request *nats.Msg) context.Context {
	ctx := telemetry.Extract(context.Background(), telemetry.NATSHeader(request.Header))
	deadline, err := time.Parse(time.RFC3339Nano, request.Header.Get(bus.DeadlineHeader))
	if err != nil {
		return ctx
	}
	id := request.Header.Get(bus.IDHeader)
	if id == "" {
		return ctx
	}
	return store.WithRequest(ctx, store.Request{ID: request.Subject + " " + id, Deadline: deadline})
}
