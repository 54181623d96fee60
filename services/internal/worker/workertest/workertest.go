// Package workertest runs one worker inside a test, on a real NATS server.
package workertest

import (
	"context"
	"errors"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/archives"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/eventlog"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/secret"
	"github.com/skillbus/skillbus/services/internal/testenv"
	"github.com/skillbus/skillbus/services/internal/worker"
)

// Bench is a log that knows the default agent, and no worker yet.
type Bench struct {
	Bus      *bus.Bus
	Log      *eventlog.Log
	Archives *archives.Store
	// Agent is the ID of the default agent's token.
	Agent string

	t testing.TB
}

// New starts a NATS server, which stops when the test ends.
func New(t testing.TB) *Bench {
	b := &Bench{t: t, Bus: testenv.Embed(t)}
	b.Archives, b.Log = testenv.Must(archives.Open(t.Context(), b.Bus)), testenv.Must(eventlog.Open(t.Context(), b.Bus))
	t.Cleanup(b.Log.Close)
	hash := secret.Hash(secret.NewToken())
	testenv.Must(b.Log.AppendCredential(t.Context(), hash, func(s *lifecycle.State) (events.Data, error) {
		return s.IssueBuiltIn(lifecycle.DefaultAgent, hash)
	}))
	b.Log.View(func(s *lifecycle.State) { b.Agent = s.TokenOf(hash).ID })
	return b
}

// Start runs the handlers that register adds. Its result drains them.
func (b *Bench) Start(role string, register func(*worker.Router) error) (stop func()) {
	b.t.Helper()
	r := testenv.Must(worker.NewRouter(role, b.Bus, b.Log))
	if err := register(r); err != nil {
		b.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := r.Run(ctx); err != nil {
			b.t.Error(err)
		}
	}()
	stop = func() { cancel(); <-stopped }
	b.t.Cleanup(stop)
	select {
	case <-r.Ready():
	case <-stopped:
	}
	return stop
}

// Append appends an event as it is, past every rule.
func (b *Bench) Append(about string, data events.Data) {
	testenv.Must(b.Log.Append(b.t.Context(), about, func(*lifecycle.State) (events.Data, error) { return data, nil }))
}

// Settle waits until every message has been acknowledged.
func (b *Bench) Settle() {
	b.t.Helper()
	testenv.Eventually(b.t, "the worker to catch up", func() bool {
		lags := testenv.Must(worker.Lags(b.t.Context(), b.Bus))
		return len(lags) == 1 && lags[0].Events == 0
	})
}

// Logged returns the events of one kind that the log holds.
func Logged[Kind events.Data](b *Bench) (found []Kind) {
	end := testenv.Must(eventlog.Read(b.t.Context(), b.Log, func(s *lifecycle.State) (uint64, error) { return s.Position(), nil }))
	errEnd := errors.New("the end of the log")
	if err := b.Log.Follow(b.t.Context(), 0, func(m eventlog.Message) error {
		e, _ := m.Decode()
		if data, ok := e.Data.(Kind); ok {
			found = append(found, data)
		}
		if m.Position == end {
			return errEnd
		}
		return nil
	}); !errors.Is(err, errEnd) {
		b.t.Fatal(err)
	}
	return found
}
