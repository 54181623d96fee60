package testenv

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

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
	b := HarnessOn(t, Embed(t))
	t.Cleanup(b.Log.Close)
	hash := app.HashSecret(app.NewToken())
	Must(b.Log.AppendCredential(t.Context(), hash, func(s *lifecycle.State) (events.Data, error) {
		return s.IssueBuiltIn(lifecycle.DefaultAgent, hash)
	}))(t)
	b.Log.View(func(s *lifecycle.State) { b.Agent = s.TokenOf(hash).ID })
	return b
}

// HarnessOn opens the store that a connection leads to. The caller closes its Log.
func HarnessOn(t testing.TB, to *bus.Bus) *Harness {
	return &Harness{t: t, Bus: to, Archives: Must(store.OpenArchives(t.Context(), to))(t), Log: Must(store.OpenLog(t.Context(), to))(t)}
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
	Must(b.Log.Append(b.t.Context(), about, func(*lifecycle.State) (events.Data, error) { return data, nil }))(b.t)
}

// Logged returns the events of one kind that the log holds.
func Logged[Kind events.Data](b *Harness) (found []Kind) {
	end := Must(store.Read(b.t.Context(), b.Log, func(s *lifecycle.State) (uint64, error) { return s.Position(), nil }))(b.t)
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

// StartCluster starts a cluster, waits until it is ready, and kills it when the
// test ends.
func StartCluster(t testing.TB, o ClusterOptions) *Cluster {
	t.Helper()
	c := Must(NewCluster(t.TempDir(), o))(t)
	t.Cleanup(func() {
		c.Close()
		for _, p := range c.Processes() {
			p.report(t)
		}
	})
	if err := c.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	return c
}

// Gateway returns the cluster as clients of its nth gateway see it. Use the
// Server's clients only; Role has the process. There is no default agent.
func (c *Cluster) Gateway(t testing.TB, n int) *Server {
	return &Server{URL: c.Role("gateway")[n].URL, NATSURL: c.NATSURL, T: t}
}

// ConnectNATS connects a stock client with a token, until the test ends.
func (s *Server) ConnectNATS(name, token string, options ...nats.Option) (*nats.Conn, error) {
	conn, err := nats.Connect(s.NATSURL, append([]nats.Option{nats.Token(token), nats.CustomInboxPrefix("_INBOX." + name), nats.Timeout(waitTimeout)}, options...)...)
	if err == nil {
		s.T.Cleanup(conn.Close)
	}
	return conn, err
}

// Embed starts an embedded NATS server in this process, until the test ends.
func Embed(t testing.TB) *bus.Bus {
	b := Must(bus.Embed(t.TempDir(), "127.0.0.1:0", bus.TLS{}))(t)
	t.Cleanup(b.Close)
	return b
}

// StartNATS runs somebody else's NATS server in this process, until the test ends.
func StartNATS(t testing.TB, options *server.Options) *server.Server {
	t.Helper()
	options.NoSigs = true
	s := Must(server.NewServer(options))(t)
	s.Start()
	t.Cleanup(func() {
		s.Shutdown()
		s.WaitForShutdown()
	})
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s
}
