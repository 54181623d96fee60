// Package natsapi lets agents and subscribers onto NATS with their tokens: it
// admits them, passes their drafts to the author, and disconnects them when
// their tokens lapse. Every gateway runs one.
package natsapi

import (
	"context"
	"errors"
	"strings"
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
	gateways           = "gateway"
)

// Door is open from Open until Run returns.
type Door struct {
	gate     *app.Gate
	callout  *nats.Subscription
	drafts   *drafts
	bouncer  *bouncer
	arrivals arrivals
	// refusals keeps strangers from filling the disk with log lines.
	refusals rate.Sometimes
}

// Open starts to admit clients. g.Bus must have an Issuer.
func Open(g *app.Gate) (d *Door, err error) {
	d = &Door{gate: g, refusals: rate.Sometimes{First: 20, Interval: time.Second}}
	if d.bouncer, err = newBouncer(g); err != nil {
		return nil, err
	}
	if d.drafts, err = takeDrafts(g); err != nil {
		return nil, err
	}
	d.callout, err = g.Bus.Conn.QueueSubscribe(server.AuthCalloutSubject, gateways, func(m *nats.Msg) { go d.answer(m) })
	if err = errors.Join(err, g.Bus.Conn.Flush()); err != nil {
		d.drafts.close()
		return nil, err
	}
	return d, nil
}

// Run keeps the door until ctx ends, and then answers the drafts it has taken.
func (d *Door) Run(ctx context.Context) error {
	d.bouncer.watch(ctx)
	_ = d.callout.Unsubscribe()
	d.drafts.close()
	return nil
}

// holder is a connection's user name: its token's name and ID.
type holder string

func holderOf(c app.Caller) holder { return holder(c.Name + "." + c.Credential) }

func (h holder) credential() string {
	_, id, _ := strings.Cut(string(h), ".")
	return id
}
