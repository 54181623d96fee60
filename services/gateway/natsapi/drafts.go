package natsapi

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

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
	inFlight sync.WaitGroup
	// queues needs no lock: NATS calls handleDraft for one message at a time.
	queues map[string]*agentQueue
}

func newDraftForwarder(g *app.Gate) (d *draftForwarder, err error) {
	d = &draftForwarder{gate: g, queues: map[string]*agentQueue{}}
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
	queue, size := d.queues[agent], int64(len(m.Data))
	if queue == nil {
		queue = &agentQueue{running: make(chan struct{}, maxConcurrentDrafts)}
		d.queues[agent] = queue
	}
	if queue.drafts.Load() >= maxQueuedDrafts || queue.bytes.Load()+size > maxQueuedBytes {
		bus.Refuse(m, api.Refuse(api.Unavailable, "%s has too many drafts unanswered (the limit is %d, or %d MiB); "+
			"wait for their replies, then send this one again", agent, maxQueuedDrafts, maxQueuedBytes>>20))
		return
	}
	queue.drafts.Add(1)
	queue.bytes.Add(size)
	d.inFlight.Go(func() {
		queue.running <- struct{}{}
		receipt, err := d.submit(agent, m)
		<-queue.running
		queue.drafts.Add(-1)
		queue.bytes.Add(-size)
		if err != nil {
			bus.Refuse(m, err)
			return
		}
		_ = bus.Respond(m, receipt) // If this is lost, the agent asks again.
	})
}

func (d *draftForwarder) submit(agent string, m *nats.Msg) (api.Receipt, error) {
	if d.gate.Closing.Err() != nil {
		return api.Receipt{}, api.Refuse(api.Unavailable, "this gateway is stopping; send the draft again")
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

// agentQueue counts one agent's unanswered drafts, and limits those that run.
type agentQueue struct {
	drafts, bytes atomic.Int64
	running       chan struct{}
}
