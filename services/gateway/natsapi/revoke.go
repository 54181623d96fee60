package natsapi

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/services/internal/app"
)

// What accounts.conf lets a worker ask of the nodes.
const (
	connectionsSubject = "skillbus.system.connections"
	disconnectSubject  = "skillbus.system.disconnect."
)

// pollInterval is how soon a node that was cut off during a revocation is
// checked again.
const pollInterval = 5 * time.Second

// revoker ends the connections whose tokens were revoked. It asks the nodes who
// is connected, so it needs no memory of who admitted whom.
type revoker struct {
	gate      *app.Gate
	connLists *nats.Subscription
	changed   chan struct{}
}

func newRevoker(g *app.Gate) (r *revoker, err error) {
	r = &revoker{gate: g, changed: make(chan struct{}, 1)}
	g.OnCredentialChange(func() {
		select {
		case r.changed <- struct{}{}:
		default:
		}
	})
	r.connLists, err = g.Bus.Conn.Subscribe(g.Bus.Conn.NewInbox(), r.handleConnList)
	return r, err
}

func (r *revoker) watch(ctx context.Context) {
	defer func() { _ = r.connLists.Unsubscribe() }()
	for {
		for _, account := range []string{agentsAccount, subscribersAccount} {
			request := fmt.Appendf(nil, `{"acc": %q, "auth": true, "limit": %d}`, account, math.MaxInt32)
			if err := r.gate.Bus.Conn.PublishRequest(connectionsSubject, r.connLists.Subject, request); err != nil {
				slog.Warn("could not ask NATS who is connected", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-r.changed:
		case <-time.After(pollInterval):
		}
	}
}

// handleConnList reads one node's list of connections.
func (r *revoker) handleConnList(m *nats.Msg) {
	var list struct {
		Data server.Connz `json:"data"`
	}
	if json.Unmarshal(m.Data, &list) != nil {
		return
	}
	revoked := func(c *server.ConnInfo) bool { return r.gate.IsRevoked(userName(c.AuthorizedUser).credential()) }
	if !slices.ContainsFunc(list.Data.Conns, revoked) {
		return
	}
	// Another gateway may have admitted a token that this one has yet to see.
	if err := r.gate.Refresh(context.Background()); err != nil {
		return
	}
	for _, c := range list.Data.Conns {
		if revoked(c) {
			r.disconnect(list.Data.ID, c.Cid)
		}
	}
}

// disconnect ignores the answer, since the next poll repeats what failed.
func (r *revoker) disconnect(node string, connection uint64) {
	conn := r.gate.Bus.Conn
	_ = conn.PublishRequest(disconnectSubject+node, conn.NewInbox(), fmt.Appendf(nil, `{"cid": %d}`, connection))
}
