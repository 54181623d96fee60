package testenv

import (
	"context"
	"errors"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Harness is a log that knows the default agent, and no worker yet.
type Harness struct {
	Bus      *bus.Bus
	Log      *store.Log
	Archives *store.Archives
	// Agent is the ID of the default agent's token.
	Agent string

	t testing.TB
}

// NewHarness starts a NATS server, which stops when the test ends.
func NewHarness(t testing.TB) *Harness {
	b := &Harness{t: t, Bus: Embed(t)}
	b.Archives, b.Log = Must(store.OpenArchives(t.Context(), b.Bus)), Must(store.OpenLog(t.Context(), b.Bus))
	t.Cleanup(b.Log.Close)
	hash := app.HashSecret(app.NewToken())
	Must(b.Log.AppendCredential(t.Context(), hash, func(s *lifecycle.State) (events.Data, error) {
		return s.IssueBuiltIn(lifecycle.DefaultAgent, hash)
	}))
	b.Log.View(func(s *lifecycle.State) { b.Agent = s.TokenOf(hash).ID })
	return b
}

// Start runs the handlers that register adds. Its result drains them.
func (b *Harness) Start(role string, register func(*worker.Router) error) (stop func()) {
	b.t.Helper()
	r := worker.NewRouter(role, b.Bus, b.Log)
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
func (b *Harness) Append(about string, data events.Data) {
	Must(b.Log.Append(b.t.Context(), about, func(*lifecycle.State) (events.Data, error) { return data, nil }))
}

// Logged returns the events of one kind that the log holds.
func Logged[Kind events.Data](b *Harness) (found []Kind) {
	end := Must(store.Read(b.t.Context(), b.Log, func(s *lifecycle.State) (uint64, error) { return s.Position(), nil }))
	errEnd := errors.New("the end of the log")
	if err := b.Log.Follow(b.t.Context(), 0, func(m store.Message) error {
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
