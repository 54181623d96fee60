// Package gate is all that a caller with a token can do. The HTTP API, the
// review pages and MCP are doors onto it.
package gate

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/archives"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/eventlog"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/secret"
)

// longestWait bounds how long an answer is held back for something to happen.
// It is under the minute at which proxies commonly give up.
const longestWait = 50 * time.Second

// Gate reads from the log, and asks the workers for every change to a skill.
type Gate struct {
	Bus      *bus.Bus
	Log      *eventlog.Log
	Archives *archives.Store
	// PublicURL is the server's address in links.
	PublicURL string
	// Closing is closed when the server starts to stop, which ends every wait.
	Closing <-chan struct{}

	lastRollCall atomic.Pointer[api.Health]
}

// Caller is someone whose credential has just been checked against the end of
// the log. It serves one request, whose reads are therefore up to date.
type Caller struct {
	api.Token
	gate *Gate
	// recheck checks the credential again, for answers that take a while.
	recheck func(*lifecycle.State) (api.Token, error)
}

// Authenticate returns the holder of a token.
func (g *Gate) Authenticate(ctx context.Context, token string) (Caller, error) {
	hash := secret.Hash(token)
	return g.admit(ctx, func(s *lifecycle.State) (api.Token, error) { return s.Authenticate(hash) })
}

func (g *Gate) admit(ctx context.Context, check func(*lifecycle.State) (api.Token, error)) (Caller, error) {
	token, err := eventlog.Read(ctx, g.Log, check)
	return Caller{Token: token, gate: g, recheck: check}, err
}

// untilClosing returns a context that also ends when the server starts to stop.
func (g *Gate) untilClosing(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		select {
		case <-g.Closing:
			cancel()
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// Await waits a while for the state to meet a condition. Whether or not it
// does, the Caller is then checked again, and the error says if it has lapsed.
func (c *Caller) Await(ctx context.Context, condition func(*lifecycle.State) bool) error {
	waiting, cancel := c.gate.untilClosing(ctx)
	defer cancel()
	waiting, cancel = context.WithTimeout(waiting, longestWait)
	defer cancel()
	_ = c.gate.Log.Wait(waiting, condition)
	token, err := eventlog.Peek(c.gate.Log, c.recheck)
	c.Token = token
	return cmp.Or(ctx.Err(), err)
}
