// Package worker runs a worker's handlers on a Watermill router, fed from NATS.
package worker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Router holds the handlers of one role.
type Router struct {
	Role string
	Bus  *bus.Bus
	Log  *store.Log

	router *message.Router
	chores []func(context.Context) error
	fail   context.CancelCauseFunc
}

// NewRouter returns a router with no handlers yet.
func NewRouter(role string, b *bus.Bus, log *store.Log) (*Router, error) {
	router, err := message.NewRouter(message.RouterConfig{CloseTimeout: 12 * time.Second}, watermill.NopLogger{})
	return &Router{Role: role, Bus: b, Log: log, router: router}, err
}

// Go runs chore beside the handlers. An error from it stops the router.
func (r *Router) Go(chore func(context.Context) error) { r.chores = append(r.chores, chore) }

// Ready is closed once every handler is listening.
func (r *Router) Ready() <-chan struct{} { return r.router.Running() }

// Run handles messages until ctx ends, and then finishes those it has taken.
func (r *Router) Run(ctx context.Context) error {
	running, fail := context.WithCancelCause(ctx)
	r.fail = fail
	var chores sync.WaitGroup
	for _, chore := range r.chores {
		chores.Go(func() {
			if err := chore(running); err != nil {
				fail(err)
			}
		})
	}
	fail(r.router.Run(running))
	chores.Wait()
	if err := context.Cause(running); ctx.Err() == nil && !errors.Is(err, context.Canceled) {
		return fmt.Errorf("%s: %w", r.Role, err)
	}
	return nil
}
