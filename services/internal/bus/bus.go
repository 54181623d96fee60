// Package bus connects a process to NATS, remote or embedded, and retries through
// its outages. It also defines the commands that doors send to workers, and the
// health poll between processes.
package bus

import (
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nkeys"
)

// Bus is a worker's connection. It has full rights in the log's account.
type Bus struct {
	Conn      *nats.Conn
	JetStream jetstream.JetStream
	// CommandTimeout bounds each attempt at a command. The default is commandTimeout.
	CommandTimeout time.Duration
	// PublicURL is where agents and subscribers connect. It holds no credential.
	PublicURL string
	// Issuer signs their admission. Both are unset on a server that lacks the
	// accounts of accounts.conf, which has no direct access.
	Issuer nkeys.KeyPair
	// DataDir is where an embedded server stores, or "" for a remote one.
	DataDir string

	// nodes is the size of the cluster, or 0 if the server does not say.
	nodes   int
	url     string
	options []nats.Option
	stop    func()
}

func connect(url string, options ...nats.Option) (*Bus, error) {
	b := &Bus{url: url, stop: func() {}, options: slices.Concat(options, []nats.Option{
		nats.Name("skillbus"),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("NATS reported a fault", "error", err) }),
	})}
	var err error
	if b.Conn, err = nats.Connect(url, b.options...); err != nil {
		return nil, err
	}
	if b.JetStream, err = jetstream.New(b.Conn); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// SideConn opens a second connection, for traffic that must not hold up the log's.
func (b *Bus) SideConn() (*nats.Conn, error) {
	conn, err := nats.Connect(b.url, b.options...)
	if err == nil {
		go b.stayWithMajority(conn)
	}
	return conn, err
}

// Clustered reports whether the server is one node of several.
func (b *Bus) Clustered() bool { return b.nodes != 1 }

// Embedded reports whether the server runs in this process.
func (b *Bus) Embedded() bool { return b.url == "" }

// Close sends what is still buffered, disconnects, and stops an embedded server.
func (b *Bus) Close() {
	b.Conn.Close()
	b.stop()
}
