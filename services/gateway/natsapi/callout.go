package natsapi

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// calloutTimeout is how long accounts.conf has the server wait for an answer.
const calloutTimeout = 5 * time.Second

// handleCallout tells the NATS server what a connecting client may do.
func (s *Server) handleCallout(m *nats.Msg) {
	request, err := jwt.DecodeAuthorizationRequestClaims(string(m.Data))
	if err != nil {
		slog.Warn("NATS sent an unreadable request to admit a client", "error", err)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), calloutTimeout)
	defer cancel()
	response := jwt.NewAuthorizationResponseClaims(request.UserNkey)
	response.Audience = request.Server.ID
	user, err := s.authorize(ctx, request)
	if err == nil {
		err = s.checkConnLimit(ctx, request.Server.Name, user)
	}
	if err == nil {
		response.Jwt, err = user.Encode(s.gate.Bus.Issuer)
	}
	if err != nil {
		// NATS tells the client only "Authorization Violation".
		s.refusalLog.Do(func() { slog.Info("refused a NATS connection", "from", request.ClientInformation.Host, "reason", err) })
		response.Error = err.Error()
	}
	signed, err := response.Encode(s.gate.Bus.Issuer)
	if err == nil {
		err = m.Respond([]byte(signed))
	}
	if err != nil {
		slog.Warn("could not answer NATS about a client", "error", err)
	} else if response.Error == "" {
		// A revocation in the meantime found no connection to end.
		_ = s.gate.Bus.Conn.Flush()
		if s.gate.IsRevoked(userName(user.Name).credential()) {
			s.revoker.disconnect(request.Server.ID, request.ClientInformation.ID)
		}
	}
}

func (s *Server) authorize(ctx context.Context, request *jwt.AuthorizationRequestClaims) (*jwt.UserClaims, error) {
	caller, err := s.gate.Authenticate(ctx, request.ConnectOptions.Token)
	if err != nil {
		return nil, err
	}
	user := jwt.NewUserClaims(request.UserNkey)
	user.Name = string(userNameOf(caller))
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
		return user, s.gate.EnsureConsumer(ctx, caller.Name)
	}
	return nil, api.Refuse(api.Forbidden, "%s has the role %s; only agents and subscribers connect to NATS", caller.Name, caller.Role)
}

// maxConnsPerToken is a twentieth of what accounts.conf allows a role.
const maxConnsPerToken = 100

// checkConnLimit refuses a token that is at its limit of connections on a node. A
// burst can get some more, since a node lists a client a moment after this.
func (s *Server) checkConnLimit(ctx context.Context, node string, user *jwt.UserClaims) error {
	counter, _ := s.pending.LoadOrStore(user.Name, new(atomic.Int64))
	pending := counter.(*atomic.Int64)
	ahead := int(pending.Add(1)) - 1
	defer pending.Add(-1)
	var list struct {
		Data server.Connz `json:"data"`
	}
	if ahead < maxConnsPerToken {
		request := fmt.Appendf(nil, `{"server_name": %q, "exact_match": true, "acc": %q, "user": %q, "auth": true}`, node, user.Audience,
			user.Name)
		reply, err := s.gate.Bus.Conn.RequestWithContext(ctx, connectionsSubject, request)
		if err == nil {
			err = json.Unmarshal(reply.Data, &list)
		}
		if err != nil {
			return fmt.Errorf("asking NATS who is connected: %w", err)
		}
	}
	if ahead+len(list.Data.Conns) >= maxConnsPerToken {
		return api.Refuse(api.OverLimit, "the token %s has %d connections, which is the limit; close some, "+
			"or give each client its own token", user.Name, maxConnsPerToken)
	}
	return nil
}
