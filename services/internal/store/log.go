package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Log is a process's view of the stream. It is safe for concurrent use.
type Log struct {
	bus       *bus.Bus
	stream    jetstream.Stream
	end       lastPosition
	watermark *watermark
	// appendLocks orders this process's appends about each subject. Only one of any that race
	// can win, so a crowd that adds a skill would otherwise starve itself, and the
	// skill's revocation too.
	appendLocks keyedMutex

	// folding ends, with the cause, when the state stops following the stream.
	folding context.Context
	stop    context.CancelCauseFunc

	// tombstones are those read so far, and foldedWith those that the state reflects.
	// Once the log is open, only the fold changes either.
	tombstones atomic.Pointer[lifecycle.Tombstones]
	foldedWith *lifecycle.Tombstones
	// openedAt is where the log ended when this process opened it.
	openedAt uint64

	mu        sync.RWMutex
	state     *lifecycle.State
	recent    recentEvents
	observers []func(events.Event)

	// folded is the position of the last message in the state, and stored the
	// highest that NATS is known to have assigned. Writers hold waitMu.
	folded, stored atomic.Uint64
	waitMu         sync.Mutex
	waiting        map[uint64]chan struct{}
	waiters        waiters
}

func streamConfig() jetstream.StreamConfig {
	return jetstream.StreamConfig{
		Name:     events.Stream,
		Subjects: []string{events.SkillSubjects, events.ServerSubjects},
		Storage:  jetstream.FileStorage,
	}
}

// OpenLog folds the log so far, and keeps following it until Close.
func OpenLog(ctx context.Context, b *bus.Bus) (*Log, error) {
	stream, err := b.Stream(ctx, streamConfig())
	if err != nil {
		return nil, fmt.Errorf("opening the log: %w", err)
	}
	if isRestoring(stream.CachedInfo()) {
		return nil, errors.New("a restore into this store has not finished; wait for it, or run skillbus restore again")
	}
	l := &Log{
		bus: b, stream: stream, end: lastPosition{bus: b},
		state: lifecycle.NewState(), waiting: map[uint64]chan struct{}{},
	}
	if err := l.openWatermark(ctx); err != nil {
		return nil, fmt.Errorf("checking the end of the log: %w", err)
	}
	l.tombstones.Store(&lifecycle.Tombstones{})
	if err := l.readTombstones(ctx); err != nil {
		return nil, fmt.Errorf("reading the log: %w", err)
	}
	l.foldedWith, l.openedAt = l.tombstones.Load(), stream.CachedInfo().State.LastSeq
	replayed := tuneGCForLog(stream.CachedInfo().State.Msgs)
	defer replayed()
	l.folding, l.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	go func() { l.stop(l.follow(l.folding, 0, l.stored.Load, l.fold)) }()
	// The second round brings the notice of any trim or erasure that ran during the first.
	for range 2 {
		if err := l.CatchUp(ctx); err != nil {
			l.Close()
			return nil, fmt.Errorf("reading the log: %w", err)
		}
	}
	go l.pollWhenIdle()
	return l, nil
}

// Close stops following the stream.
func (l *Log) Close() {
	l.watermark.write(context.Background())
	l.stop(errors.New("the log is closed"))
}

// Run returns when ctx ends, or with an error if the state can no longer follow
// the stream. The process must then stop.
func (l *Log) Run(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-l.folding.Done():
		return context.Cause(l.folding)
	}
}
