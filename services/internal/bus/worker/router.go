// Package worker is what the workers share: a Router that answers a role's
// commands and runs its loops and timed rules, and the Outbox, a durable consumer of
// the log for work that the state cannot say is done.
//
// A worker that only needs to hear of changes calls store.Log.Subscribe, as often
// as it likes, and reads the state.
package worker

import (
	"context"
	"errors"
	"fmt"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
)

// maxInFlight is how many requests of one command a process handles at once.
// Most of them are waiting for the disk.
const maxInFlight = 32

// Router holds the command handlers and the loops of one role.
type Router struct {
	Role string
	Bus  *bus.Bus
	Log  *store.Log

	handlers map[string]nats.MsgHandler // by subject
	loops    []func(context.Context) error
	ready    chan struct{}
}

// NewRouter returns a router with no handlers yet.
func NewRouter(role string, b *bus.Bus, log *store.Log) *Router {
	return &Router{Role: role, Bus: b, Log: log, handlers: map[string]nats.MsgHandler{}, ready: make(chan struct{})}
}

// Go runs loop beside the handlers. An error from it stops the router.
func (r *Router) Go(loop func(context.Context) error) { r.loops = append(r.loops, loop) }

// Ready is closed once every handler is listening.
func (r *Router) Ready() <-chan struct{} { return r.ready }

// Run handles requests until ctx ends, and then finishes those it has received.
func (r *Router) Run(ctx context.Context) error {
	group, running := errgroup.WithContext(ctx)
	for _, loop := range r.loops {
		group.Go(func() error { return loop(running) })
	}
	group.Go(func() error { return r.listen(running, group) })
	if err := group.Wait(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s: %w", r.Role, err)
	}
	return nil
}

// listen joins the role's queue group, so that one process gets each request.
func (r *Router) listen(ctx context.Context, group *errgroup.Group) error {
	for subject, handle := range r.handlers {
		sub, err := r.Bus.Conn.QueueSubscribeSync(subject, r.Role)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = sub.Drain() })
		for range maxInFlight {
			group.Go(func() error { return receive(sub, handle) })
		}
	}
	if err := r.Bus.Conn.Flush(); err != nil {
		return err
	}
	close(r.ready)
	return nil
}

// receive handles requests until sub is drained or its connection closes.
func receive(sub *nats.Subscription, handle nats.MsgHandler) error {
	for {
		request, err := sub.NextMsgWithContext(context.Background())
		if err == nil {
			handle(request)
		} else if !errors.Is(err, nats.ErrSlowConsumer) { // The senders of dropped requests ask again.
			return err
		}
	}
}
