package natsapi

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// draftsPrefix is where accounts.conf delivers what agents send to events.Drafts.
const draftsPrefix = "skillbus.door.drafts."

// draftForwarder passes agents' drafts to the author. All agents share the author's
// queue, so each waits in a queue of its own here, and a flood fills only that.
type draftForwarder struct {
	gate     *app.Gate
	conn     *nats.Conn
	sub      *nats.Subscription
	queues   agentQueues
	inFlight sync.WaitGroup
}

func newDraftForwarder(g *app.Gate) (d *draftForwarder, err error) {
	d = &draftForwarder{gate: g, queues: agentQueues{byName: map[string]*agentQueue{}}}
	if d.conn, err = g.Bus.SideConn(); err != nil {
		return nil, err
	}
	d.sub, err = d.conn.QueueSubscribe(draftsPrefix+"*", queueGroup, d.handleDraft)
	if err = errors.Join(err, d.conn.Flush()); err != nil {
		d.conn.Close()
		return nil, err
	}
	return d, nil
}

func (d *draftForwarder) close() {
	drained := d.sub.StatusChanged(nats.SubscriptionClosed)
	if d.conn.IsConnected() && d.sub.Drain() == nil {
		<-drained
		d.inFlight.Wait()
	}
	d.conn.Close()
}

func (d *draftForwarder) handleDraft(m *nats.Msg) {
	if len(m.Data) > bus.MaxInline {
		bus.Refuse(m, api.Refuse(api.OverLimit, "a draft sent over NATS may have %d KiB; submit a larger one over HTTP", bus.MaxInline>>10))
		return
	}
	agent := strings.TrimPrefix(m.Subject, draftsPrefix)
	run, err := d.queues.add(agent, len(m.Data))
	if err != nil {
		bus.Refuse(m, err)
		return
	}
	d.inFlight.Go(func() {
		run(func() {
			receipt, err := d.submit(agent, m)
			if err != nil {
				bus.Refuse(m, err)
				return
			}
			_ = bus.Respond(m, receipt) // If this is lost, the agent asks again.
		})
	})
}

func (d *draftForwarder) submit(agent string, m *nats.Msg) (api.Receipt, error) {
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
	ctx := telemetry.Extract(context.Background(), telemetry.NATSHeader(m.Header))
	by, err := d.gate.Reauthenticate(ctx, userName(sender.User).credential())
	if err != nil {
		return api.Receipt{}, err
	}
	return by.Submit(ctx, bus.Upload{JSON: true, Inline: m.Data})
}

const (
	// maxConcurrentDrafts is half of what an author handles at once.
	maxConcurrentDrafts = 16
	// What one agent may have unanswered.
	maxQueuedDrafts = 1000
	maxQueuedBytes  = 32 << 20
)

// agentQueues holds each agent's unanswered drafts.
type agentQueues struct {
	mu     sync.Mutex
	byName map[string]*agentQueue
}

type agentQueue struct {
	drafts, bytes int
	running       chan struct{}
}

// add reserves a slot in an agent's queue, or refuses at once. The caller must
// call run, which waits, does the work, and frees the slot.
func (qs *agentQueues) add(agent string, size int) (run func(work func()), err error) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	l := qs.byName[agent]
	if l == nil {
		l = &agentQueue{running: make(chan struct{}, maxConcurrentDrafts)}
		qs.byName[agent] = l
	}
	if l.drafts >= maxQueuedDrafts || l.bytes+size > maxQueuedBytes {
		return nil, api.Refuse(api.Unavailable, "%s has too many drafts unanswered (the limit is %d, or %d MiB); wait for their replies, then send this one again", agent, maxQueuedDrafts, maxQueuedBytes>>20)
	}
	l.drafts, l.bytes = l.drafts+1, l.bytes+size
	return func(work func()) {
		l.running <- struct{}{}
		work()
		<-l.running
		qs.mu.Lock()
		defer qs.mu.Unlock()
		if l.drafts, l.bytes = l.drafts-1, l.bytes-size; l.drafts == 0 {
			delete(qs.byName, agent)
		}
	}, nil
}
