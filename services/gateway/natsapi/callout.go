package natsapi

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// calloutTime is how long accounts.conf has the server wait for an answer.
const calloutTime = 5 * time.Second

// answer tells the NATS server what a connecting client may do.
func (d *Door) answer(m *nats.Msg) {
	request, err := jwt.DecodeAuthorizationRequestClaims(string(m.Data))
	if err != nil {
		slog.Warn("NATS sent an unreadable request to admit a client", "error", err)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), calloutTime)
	defer cancel()
	response := jwt.NewAuthorizationResponseClaims(request.UserNkey)
	response.Audience = request.Server.ID
	user, err := d.admit(ctx, request)
	if err == nil {
		err = d.checkRoom(ctx, request.Server.Name, user)
	}
	if err == nil {
		response.Jwt, err = user.Encode(d.gate.Bus.Issuer)
	}
	if err != nil {
		// NATS tells the client only "Authorization Violation".
		d.refusals.Do(func() { slog.Info("refused a NATS connection", "from", request.ClientInformation.Host, "reason", err) })
		response.Error = err.Error()
	}
	signed, err := response.Encode(d.gate.Bus.Issuer)
	if err == nil {
		err = m.Respond([]byte(signed))
	}
	if err != nil {
		slog.Warn("could not answer NATS about a client", "error", err)
	} else if response.Error == "" {
		// A revocation in the meantime found no connection to end.
		_ = d.gate.Bus.Conn.Flush()
		if d.gate.IsRevoked(holder(user.Name).credential()) {
			d.bouncer.disconnect(request.Server.ID, request.ClientInformation.ID)
		}
	}
}

func (d *Door) admit(ctx context.Context, request *jwt.AuthorizationRequestClaims) (*jwt.UserClaims, error) {
	caller, err := d.gate.Authenticate(ctx, request.ConnectOptions.Token)
	if err != nil {
		return nil, err
	}
	user := jwt.NewUserClaims(request.UserNkey)
	user.Name = string(holderOf(caller))
	user.AllowedConnectionTypes.Add(jwt.ConnectionTypeStandard, jwt.ConnectionTypeWebsocket)
	user.Sub.Allow.Add(nats.InboxPrefix + caller.Name + ".>")
	switch caller.Role {
	case api.Agent:
		user.Audience = agentsAccount
		user.Pub.Allow.Add(events.Drafts + "." + caller.Name)
		return user, nil
	case api.Subscriber:
		consumer := events.Stream + "." + caller.Name
		user.Audience = subscribersAccount
		user.Pub.Allow.Add("$JS.API.CONSUMER.INFO."+consumer, "$JS.API.CONSUMER.MSG.NEXT."+consumer, "$JS.ACK."+consumer+".>")
		return user, d.gate.EnsureConsumer(ctx, caller.Name)
	}
	return nil, api.Refuse(api.Forbidden, "%s has the role %s; only agents and subscribers connect to NATS", caller.Name, caller.Role)
}

// connectionsPerToken is a twentieth of what accounts.conf allows a role.
const connectionsPerToken = 100

// arrivals counts the clients that are being admitted, which no node lists yet.
type arrivals struct {
	mu       sync.Mutex
	byHolder map[holder]int
}

// join counts a client until arrived is called.
func (a *arrivals) join(h holder) (ahead int, arrived func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byHolder == nil {
		a.byHolder = map[holder]int{}
	}
	a.byHolder[h]++
	return a.byHolder[h] - 1, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.byHolder[h]--; a.byHolder[h] == 0 {
			delete(a.byHolder, h)
		}
	}
}

// checkRoom refuses a token that has its share of a node's connections. A
// burst can get some more, since a node lists a client a moment after this.
func (d *Door) checkRoom(ctx context.Context, node string, user *jwt.UserClaims) error {
	ahead, arrived := d.arrivals.join(holder(user.Name))
	defer arrived()
	var list struct {
		Data server.Connz `json:"data"`
	}
	if ahead < connectionsPerToken {
		question := fmt.Appendf(nil, `{"server_name": %q, "exact_match": true, "acc": %q, "user": %q, "auth": true}`, node, user.Audience, user.Name)
		reply, err := d.gate.Bus.Conn.RequestWithContext(ctx, connectionsSubject, question)
		if err == nil {
			err = json.Unmarshal(reply.Data, &list)
		}
		if err != nil {
			return fmt.Errorf("asking NATS who is connected: %w", err)
		}
	}
	if ahead+len(list.Data.Conns) >= connectionsPerToken {
		return api.Refuse(api.OverLimit, "the token %s has %d connections, which is the limit; close some, or give each client its own token", user.Name, connectionsPerToken)
	}
	return nil
}
