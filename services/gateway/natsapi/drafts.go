package natsapi

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"go.opentelemetry.io/otel/propagation"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// draftsPrefix is where accounts.conf delivers what agents send to events.Drafts.
const draftsPrefix = "skillbus.door.drafts."

// drafts passes agents' drafts to the author. All agents share the author's
// queue, so each waits in a lane of its own here, and a flood fills only that.
type drafts struct {
	gate   *app.Gate
	conn   *nats.Conn
	sub    *nats.Subscription
	lanes  lanes
	inHand sync.WaitGroup
}

func takeDrafts(g *app.Gate) (d *drafts, err error) {
	d = &drafts{gate: g, lanes: lanes{byName: map[string]*lane{}}}
	if d.conn, err = g.Bus.SideConn(); err != nil {
		return nil, err
	}
	d.sub, err = d.conn.QueueSubscribe(draftsPrefix+"*", gateways, d.take)
	if err = errors.Join(err, d.conn.Flush()); err != nil {
		d.conn.Close()
		return nil, err
	}
	return d, nil
}

func (d *drafts) close() {
	drained := d.sub.StatusChanged(nats.SubscriptionClosed)
	if d.conn.IsConnected() && d.sub.Drain() == nil {
		<-drained
		d.inHand.Wait()
	}
	d.conn.Close()
}

func (d *drafts) take(m *nats.Msg) {
	if len(m.Data) > bus.MaxInline {
		bus.Refuse(m, api.Refuse(api.OverLimit, "a draft sent over NATS may have %d KiB; submit a larger one over HTTP", bus.MaxInline>>10))
		return
	}
	agent := strings.TrimPrefix(m.Subject, draftsPrefix)
	turn, err := d.lanes.join(agent, len(m.Data))
	if err != nil {
		bus.Refuse(m, err)
		return
	}
	d.inHand.Go(func() {
		turn(func() {
			receipt, err := d.submit(agent, m)
			if err != nil {
				bus.Refuse(m, err)
				return
			}
			_ = bus.Respond(m, receipt) // If this is lost, the agent asks again.
		})
	})
}

func (d *drafts) submit(agent string, m *nats.Msg) (api.Receipt, error) {
	select {
	case <-d.gate.Closing:
		return api.Receipt{}, api.Refuse(api.Unavailable, "this gateway is stopping; send the draft again")
	default:
	}
	// The NATS server writes this header, in place of any that the client sent.
	var sender server.ClientInfo
	if json.Unmarshal([]byte(m.Header.Get(server.ClientInfoHdr)), &sender) != nil || !strings.HasPrefix(sender.User, agent+".") {
		return api.Receipt{}, api.Refuse(api.Forbidden, "only %s may send drafts on this subject", agent)
	}
	ctx := telemetry.Extract(context.Background(), propagation.HeaderCarrier(m.Header))
	by, err := d.gate.Reauthenticate(ctx, holder(sender.User).credential())
	if err != nil {
		return api.Receipt{}, err
	}
	return by.Submit(ctx, bus.Upload{JSON: true, Inline: m.Data})
}

const (
	// laneWidth is half of what an author handles at once.
	laneWidth = 16
	// What one agent may have unanswered.
	laneDrafts = 1000
	laneBytes  = 32 << 20
)

// lanes holds each agent's unanswered drafts.
type lanes struct {
	mu     sync.Mutex
	byName map[string]*lane
}

type lane struct {
	drafts, bytes int
	working       chan struct{}
}

// join takes a place in an agent's lane, or refuses at once. The caller must
// call turn, which waits, does the work, and gives the place up.
func (ls *lanes) join(agent string, size int) (turn func(work func()), err error) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	l := ls.byName[agent]
	if l == nil {
		l = &lane{working: make(chan struct{}, laneWidth)}
		ls.byName[agent] = l
	}
	if l.drafts >= laneDrafts || l.bytes+size > laneBytes {
		return nil, api.Refuse(api.Unavailable, "%s has too many drafts unanswered (the limit is %d, or %d MiB); wait for their replies, then send this one again", agent, laneDrafts, laneBytes>>20)
	}
	l.drafts, l.bytes = l.drafts+1, l.bytes+size
	return func(work func()) {
		l.working <- struct{}{}
		work()
		<-l.working
		ls.mu.Lock()
		defer ls.mu.Unlock()
		if l.drafts, l.bytes = l.drafts-1, l.bytes-size; l.drafts == 0 {
			delete(ls.byName, agent)
		}
	}, nil
}
