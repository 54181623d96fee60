// Package app is all that a principal can do. HTTP, the pages, MCP and the NATS
// door call it, and none of them reads the state itself. It answers questions from
// the state, appends the events about credentials, and sends every change to a
// skill as a command to a worker.
package app

import (
	"context"
	"sync/atomic"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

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

// Authorize says whether the caller may do something. A door asks it to refuse
// early, or before it offers a button. The rule that acts asks again.
func (c Caller) Authorize(action lifecycle.Action, on lifecycle.Target) error {
	return view(c.gate, func(s *lifecycle.State) error { return s.Authorize(c.Principal, action, on) })
}

// view reads the state as far as this process has folded it.
func view[T any](g *Gate, read func(*lifecycle.State) T) (answer T) {
	g.Log.View(func(s *lifecycle.State) { answer = read(s) })
	return answer
}

// viewAs is view for an answer that depends on the caller.
func viewAs[T any](c Caller, read func(*lifecycle.State, lifecycle.Principal) T) T {
	return view(c.gate, func(s *lifecycle.State) T { return read(s, c.Principal) })
}

// query0 is viewAs for a question that may be refused. query and query2 pass arguments.
func query0[T any](c Caller, ask func(*lifecycle.State, lifecycle.Principal) (T, error)) (T, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) (T, error) { return ask(s, c.Principal) })
}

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

func askAbout[Body, Reply any](ctx context.Context, c Caller, cmd bus.Command[bus.About[Body], Reply], name string, body Body) (Reply, error) {
	return cmd.Ask(ctx, c.gate.Bus, c.Credential, bus.About[Body]{Skill: name, Body: body})
}
