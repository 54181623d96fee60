package app

import (
	"cmp"
	"context"
	"time"

	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// maxWait bounds how long an answer is held back for something to happen.
// It is under the minute at which proxies commonly give up.
const maxWait = 50 * time.Second

// untilClosing returns a context that also ends when the server starts to stop.
func (g *Gate) untilClosing(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(g.Closing, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// await waits a while for the state to meet a condition, which only an event on
// the topics or on the caller's own can change. It is no error if it never does, but
// it is one if the caller's credential is revoked.
func (c Caller) await(ctx context.Context, condition func(*lifecycle.State) bool, topics ...lifecycle.Topic) error {
	waiting, cancel := c.gate.untilClosing(ctx)
	defer cancel()
	waiting, cancel = context.WithTimeout(waiting, maxWait)
	defer cancel()
	ends := func(s *lifecycle.State) bool { return isRevoked(s, c.Credential) || condition(s) }
	_ = c.gate.Log.Wait(waiting, ends, append(c.Topics(), topics...)...)
	_, err := store.Peek(c.gate.Log, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Principal(c.Credential) })
	return cmp.Or(ctx.Err(), err)
}

// Position is that of the last event that this process has read.
func (c Caller) Position() uint64 {
	return view(c.gate, (*lifecycle.State).Position)
}

// AwaitEvent waits a while for Position to differ from seen, or for the caller's credential to end.
func (c Caller) AwaitEvent(ctx context.Context, seen uint64) {
	_ = c.await(ctx, func(s *lifecycle.State) bool { return s.Position() != seen }, lifecycle.AnyEvent)
}
