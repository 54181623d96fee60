package testenv

import (
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/services/internal/bus"
)

// StartCluster starts a cluster, waits until it is ready, and kills it when the
// test ends.
func StartCluster(t testing.TB, o ClusterOptions) *Cluster {
	t.Helper()
	c := Must(NewCluster(t.TempDir(), o))
	t.Cleanup(func() {
		c.Close()
		for _, p := range c.Processes() {
			p.failOnRace(t)
			if output := p.Output(); t.Failed() && output != "" {
				t.Logf("the output of %s ends:\n%s", p.Name, output[max(0, len(output)-1500):])
			}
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
	return &Server{URL: c.Role("gateway")[n].URL, NATSURL: c.NATSURL, t: t}
}

// ConnectNATS connects a stock client with a token, until the test ends.
func (s *Server) ConnectNATS(name, token string, options ...nats.Option) (*nats.Conn, error) {
	conn, err := nats.Connect(s.NATSURL, append([]nats.Option{nats.Token(token), nats.CustomInboxPrefix("_INBOX." + name)}, options...)...)
	if err == nil {
		s.t.Cleanup(conn.Close)
	}
	return conn, err
}

// Embed starts an embedded NATS server in this process, until the test ends.
func Embed(t testing.TB) *bus.Bus {
	b := Must(bus.Embed(t.TempDir(), "127.0.0.1:0", bus.TLS{}))
	t.Cleanup(b.Close)
	return b
}

// StartNATS runs somebody else's NATS server in this process, until the test ends.
func StartNATS(t testing.TB, options *server.Options) *server.Server {
	t.Helper()
	options.NoSigs = true
	s := Must(server.NewServer(options))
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
