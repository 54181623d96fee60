// Package natsapi lets agents and subscribers onto NATS with their tokens: it
// admits them, passes their drafts to the author, and disconnects them when
// their tokens are revoked. Every gateway runs one.
package natsapi

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"github.com/skillbus/skillbus/services/internal/app"
)

// The accounts of accounts.conf, and the queue group that gateways share.
const (
	agentsAccount      = "AGENTS"
	subscribersAccount = "SUBSCRIBERS"
	queueGroup         = "gateway"
)

// Server serves NATS clients from Open until Run returns.
type Server struct {
	gate    *app.Gate
	callout *nats.Subscription
	drafts  *draftForwarder
	revoker *revoker
	// pending maps a user name to the count of its clients that are being
	// admitted, which no node lists yet.
	pending sync.Map
	// refusalLog keeps unauthenticated clients from filling the disk with log lines.
	refusalLog rate.Sometimes
}

// Open starts to admit clients. g.Bus must have an Issuer.
func Open(g *app.Gate) (s *Server, err error) {
	s = &Server{gate: g, refusalLog: rate.Sometimes{First: 20, Interval: time.Second}}
	if s.revoker, err = newRevoker(g); err != nil {
		return nil, err
	}
	if s.drafts, err = newDraftForwarder(g); err != nil {
		return nil, err
	}
	s.callout, err = g.Bus.Conn.QueueSubscribe(server.AuthCalloutSubject, queueGroup, func(m *nats.Msg) { go s.handleCallout(m) })
	if err = errors.Join(err, g.Bus.Conn.Flush()); err != nil {
		s.drafts.close()
		return nil, err
	}
	return s, nil
}

// Run serves until ctx ends, and then answers the drafts in flight.
func (s *Server) Run(ctx context.Context) error {
	s.revoker.watch(ctx)
	_ = s.callout.Unsubscribe()
	s.drafts.close()
	return nil
}

// userName is a connection's user name: its token's name and ID.
type userName string

func userNameOf(c app.Caller) userName { return userName(c.Name + "." + c.Credential) }

func (name userName) credential() string {
	_, id, _ := strings.Cut(string(name), ".")
	return id
}
