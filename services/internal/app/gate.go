// Package app is all that a principal can do. HTTP, the pages, MCP and the NATS
// door call it, and none of them reads the state itself. It answers questions from
// the state, appends the events about credentials, and sends every change to a
// skill as a command to a worker.
package app

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// maxWait bounds how long an answer is held back for something to happen.
// It is under the minute at which proxies commonly give up.
const maxWait = 50 * time.Second

// Gate reads from the log, and asks the workers for every change to a skill.
type Gate struct {
	Bus      *bus.Bus
	Log      *store.Log
	Archives *store.Archives
	// Reports answers only in a process that runs it, as a gateway does.
	Reports *store.Reports
	// PublicURL is the server's address in links.
	PublicURL string
	// Local says that only its own machine can reach the server.
	Local bool
	// Closing ends when the server starts to stop, which ends every wait.
	Closing context.Context

	lastHealth atomic.Pointer[api.Health]
	deliveries deliveryCache
}

// Caller is a principal whose credential has just been checked against the end
// of the log. It serves one request, whose reads are therefore up to date.
type Caller struct {
	lifecycle.Principal
	gate *Gate
}

// Authenticate returns the holder of a token.
func (g *Gate) Authenticate(ctx context.Context, token string) (Caller, error) {
	hash := HashSecret(token)
	code, verifier, mayBeTerminals := strings.Cut(strings.TrimPrefix(strings.TrimSpace(token), TokenPrefix), ".")
	return g.authenticate(ctx, func(s *lifecycle.State) (lifecycle.Principal, error) {
		if mayBeTerminals && s.TokenOf(hash).ID == "" {
			return s.Session(terminalHash(code, HashSecret(verifier)), time.Now())
		}
		return s.Authenticate(hash)
	})
}

// Reauthenticate returns the holder of a credential that was presented earlier,
// as on a connection that stays open.
func (g *Gate) Reauthenticate(ctx context.Context, credential string) (Caller, error) {
	return g.authenticate(ctx, func(s *lifecycle.State) (lifecycle.Principal, error) { return s.Principal(credential) })
}

// IsRevoked reports whether a credential does not work, as far as this process has
// read the log.
func (g *Gate) IsRevoked(credential string) (revoked bool) {
	g.Log.View(func(s *lifecycle.State) { revoked = isRevoked(s, credential) })
	return revoked
}

// Refresh brings IsRevoked up to date with what other processes have recorded.
func (g *Gate) Refresh(ctx context.Context) error { return g.Log.CatchUp(ctx) }

func isRevoked(s *lifecycle.State, credential string) bool {
	_, err := s.Principal(credential)
	return err != nil
}

func (g *Gate) authenticate(ctx context.Context, check func(*lifecycle.State) (lifecycle.Principal, error)) (Caller, error) {
	principal, err := store.Read(ctx, g.Log, check)
	return Caller{Principal: principal, gate: g}, err
}

// Authorize says whether the caller may do something. A door asks it to refuse
// early, or before it offers a button. The rule that acts asks again.
func (c Caller) Authorize(action lifecycle.Action, on lifecycle.Target) (err error) {
	c.gate.Log.View(func(s *lifecycle.State) { err = s.Authorize(c.Principal, action, on) })
	return err
}

// query asks the state a question as the caller. query2 passes two arguments.
func query[A, T any](c Caller, ask func(*lifecycle.State, lifecycle.Principal, A) (T, error), a A) (T, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) (T, error) { return ask(s, c.Principal, a) })
}

func query2[A, B, T any](c Caller, ask func(*lifecycle.State, lifecycle.Principal, A, B) (T, error), a A, b B) (T, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) (T, error) { return ask(s, c.Principal, a, b) })
}

// append records an event about the server in the caller's name. secretHash is
// that of the credential that the event issues, if any.
func (c Caller) append(ctx context.Context, secretHash string, rule store.Rule) error {
	_, err := c.gate.Log.AppendCredential(store.WithPrincipal(ctx, c.ID), secretHash, rule)
	return err
}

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

// OnCredentialChange calls notify, which must not block, after each event that
// may have revoked a credential.
func (g *Gate) OnCredentialChange(notify func()) {
	g.Log.Observe(func(e events.Event) {
		if e.Subject == events.Server {
			notify()
		}
	})
}

// ErrDamaged is the error for a version whose stored files are missing or damaged.
var ErrDamaged = store.ErrDamaged
