package bus

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// What accounts.conf lets a worker ask of every node.
const (
	nodesSubject   = "skillbus.system.nodes"
	storageSubject = "skillbus.system.storage"
)

const (
	// gatherTimeout is how long the other nodes have to answer after the first.
	gatherTimeout = time.Second
	// maxMissedPings in a row mean that a node is cut off, and not just busy.
	maxMissedPings = 3
)

type nodeStorage struct {
	Server server.ServerInfo `json:"server"`
	Data   server.JSInfo     `json:"data"`
}

func (n nodeStorage) clusterSize() int {
	if n.Data.Meta == nil {
		return 1
	}
	return n.Data.Meta.Size
}

// storage asks the nodes how they store. On a server without the accounts of
// accounts.conf, it returns nats.ErrNoResponders.
func (b *Bus) storage(ctx context.Context) (nodes []nodeStorage, err error) {
	err = gather(ctx, b.Conn, storageSubject, func(answer []byte) bool {
		var node nodeStorage
		if json.Unmarshal(answer, &node) == nil {
			nodes = append(nodes, node)
		}
		return len(nodes) >= node.clusterSize()
	})
	if len(nodes) > 0 {
		return nodes, nil
	}
	return nil, err
}

// gather asks every node, and passes on each answer until enough returns true.
func gather(ctx context.Context, conn *nats.Conn, subject string, enough func(answer []byte) bool) error {
	answers, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return err
	}
	defer func() { _ = answers.Unsubscribe() }()
	if err := conn.PublishRequest(subject, answers.Subject, nil); err != nil {
		return err
	}
	for wait := attemptTimeout; ctx.Err() == nil; wait = gatherTimeout {
		if answer, err := answers.NextMsg(wait); err != nil || enough(answer.Data) {
			return err
		}
	}
	return ctx.Err()
}

// stayWithMajority moves conn off a node that is cut off from the others. Such
// a node still answers pings, so the client would stay on it for ever.
func (b *Bus) stayWithMajority(conn *nats.Conn) {
	for missed := 0; b.Clustered() && !conn.IsClosed(); time.Sleep(gatherTimeout) {
		if !conn.IsConnected() || b.reachesMajority(conn) {
			missed = 0
			continue
		}
		missed++
		if missed == maxMissedPings {
			slog.Warn("leaving a NATS node that is out of touch with the others", "node", conn.ConnectedServerName())
			missed = 0
			_ = conn.ForceReconnect() // It fails only once the connection is closed.
		}
	}
}

func (b *Bus) reachesMajority(conn *nats.Conn) bool {
	if b.nodes > 0 {
		heard := 0
		return gather(context.Background(), conn, nodesSubject, func([]byte) bool { heard++; return heard > b.nodes/2 }) == nil
	}
	// Only a leader answers this, so it also fails during an election.
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(attemptTimeout))
	if err == nil {
		_, err = js.AccountInfo(context.Background())
	}
	return err == nil
}
