package store

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// leaderLease is how long a leader may answer after last hearing from a majority.
	// NATS followers wait at least four seconds before they elect another.
	leaderLease = 3 * time.Second
	// staleLeaderWindow is how long a leader that was frozen may take to learn of its
	// successor. Until then it reads old messages as fresh signs of a majority.
	staleLeaderWindow = 300 * time.Millisecond
)

// lastPosition queries the stream for its last position. Callers that arrive
// during a query share the next one, since the current answer may be too old.
type lastPosition struct {
	bus     *bus.Bus
	queryMu sync.Mutex
	// unconfirmed says that the last query failed, so the next needs confirming.
	unconfirmed bool

	mu   sync.Mutex
	next func() (uint64, error)
}

func (p *lastPosition) find(ctx context.Context) (uint64, error) {
	p.mu.Lock()
	if p.next == nil {
		p.next = sync.OnceValues(func() (uint64, error) {
			p.queryMu.Lock()
			defer p.queryMu.Unlock()
			p.mu.Lock()
			p.next = nil
			p.mu.Unlock()
			return bus.RetryStream(context.WithoutCancel(ctx), p.bus, p.queryConfirmed)
		})
	}
	shared := p.next
	p.mu.Unlock()
	return shared()
}

// queryConfirmed queries twice after a failure or a slow answer, since a leader
// that was frozen may not know yet that it has been replaced.
func (p *lastPosition) queryConfirmed(ctx context.Context) (uint64, error) {
	asked := time.Now()
	end, err := p.query(ctx)
	if err == nil && p.bus.Clustered() && (p.unconfirmed || time.Since(asked) > time.Second) {
		time.Sleep(staleLeaderWindow)
		end, err = p.query(ctx)
	}
	p.unconfirmed = err != nil
	return end, err
}

func (p *lastPosition) query(ctx context.Context) (uint64, error) {
	stream, err := p.bus.JetStream.Stream(ctx, events.Stream)
	if err != nil {
		return 0, err
	}
	info := stream.CachedInfo()
	if info.Config.Replicas > 1 && !isCurrentLeader(info) {
		return 0, fmt.Errorf("the log has no leader in touch with a majority: %w", bus.ErrTryAgain)
	}
	return info.State.LastSeq, nil
}

// isCurrentLeader reports whether info came from a leader that cannot have been replaced.
// One that is cut off keeps answering for a while, with an old position.
func isCurrentLeader(info *jetstream.StreamInfo) bool {
	if info.Cluster == nil || info.Cluster.Leader == "" {
		return false
	}
	inTouch := 1
	for _, replica := range info.Cluster.Replicas {
		if replica.Name == info.Cluster.Leader {
			return false // A node lists the others, so this is a follower's answer.
		}
		if !replica.Offline && replica.Active > 0 && replica.Active < leaderLease {
			inTouch++
		}
	}
	return inTouch > info.Config.Replicas/2
}
