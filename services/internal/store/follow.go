package store

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// idleInterval is how long the state may stand still before the process asks
// whether the log has moved on.
const idleInterval = 2 * time.Second

var errStopScan = errors.New("the scan is complete")

// Follow calls visit with each message after a position, in order and once the
// state includes it, until ctx ends or visit returns an error. A position whose
// message is lost may be visited too, with a message that does not decode.
// An erased event is visited as its stub, here and in Scan.
func (l *Log) Follow(ctx context.Context, after uint64, visit func(Message) error) error {
	return l.follow(ctx, after, l.folded.Load, func(m Message) error {
		if err := l.waitFolded(ctx, m.Position); err != nil {
			return err
		}
		return visit(m)
	})
}

// Scan calls visit with each message that is there after one position and up to
// another, which NATS must have given out.
func (l *Log) Scan(ctx context.Context, after, through uint64, visit func(Message) error) error {
	if after >= through {
		return nil
	}
	err := l.follow(ctx, after, func() uint64 { return through }, func(m Message) error {
		if m.Position <= through && m.Subject != lostSubject {
			if err := visit(m); err != nil {
				return err
			}
		}
		if m.Position >= through {
			return errStopScan
		}
		return nil
	})
	if errors.Is(err, errStopScan) {
		return nil
	}
	return err
}

// pollWhenIdle catches up whenever the state has stood still. A consumer that is
// lost with its node gives no error, so an idle scheduler would never see the next
// approval. The poll is also the heartbeat that shows a stuck fold.
func (l *Log) pollWhenIdle() {
	task := telemetry.StartTask("log reader", telemetry.StuckAfter)
	defer task.End(nil)
	for seen := l.folded.Load(); bus.Sleep(l.folding, idleInterval); seen = l.folded.Load() {
		if l.folded.Load() == seen {
			_ = l.CatchUp(l.folding) // If this fails, the next round asks again.
		}
		task.Beat()
	}
}

// follow reads on from a position, and is sure to get as far as end says. A
// consumer alone is not: it says nothing of a last message that was deleted,
// and stops for good before one whose checksum is wrong.
func (l *Log) follow(ctx context.Context, at uint64, end func() uint64, visit func(Message) error) error {
	advance := func(m Message) error {
		// A replica that lags starts a consumer at its own end, before at.
		for at < m.Position {
			next := l.nextOrStub(at, m)
			if err := visit(next); err != nil {
				return err
			}
			at = next.Position
		}
		return nil
	}
	r := reader[Message]{
		bus: l.bus, stream: l.stream, lifetime: l.folding, batch: jetstream.DefaultMaxMessages,
		decode: decodeMessage, visit: advance, isBehind: func() bool { return at < end() },
	}
	// A leader that has just been replaced also lacks messages, so in a cluster
	// a loss counts when a second consumer and a second lookup confirm it.
	var suspect uint64
	for {
		err := r.consume(ctx, at)
		if errors.Is(err, errStalled) {
			var lost uint64
			lost, err = l.lostThrough(ctx, at, end())
			if lost > at && (suspect > at || !l.bus.Clustered()) {
				err = advance(Message{Position: lost, Subject: lostSubject})
			}
			suspect = lost
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil && !errors.Is(err, errConsumerLost) {
			return err
		}
	}
}

// lostThrough asks the leader for each position in turn until it finds a
// message, and returns the position before that.
func (l *Log) lostThrough(ctx context.Context, after, end uint64) (uint64, error) {
	// Only a leader that has the position can say that its message is gone.
	last, err := l.end.find(ctx)
	if err != nil {
		return 0, asOutage(err)
	}
	lost := after
	for ; lost < min(end, last); lost++ {
		_, err := l.message(ctx, lost+1)
		if err == nil {
			break
		} else if !errors.Is(err, jetstream.ErrMsgNotFound) {
			return 0, asOutage(err)
		}
	}
	return lost, nil
}
