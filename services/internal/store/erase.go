package store

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	// maxTombstoneBytes keeps a tombstone well within one NATS message.
	maxTombstoneBytes = 512 << 10
	// erasureRetryDelay is the wait before each attempt but the first. It also lets the
	// gateway cover many versions with one tombstone.
	erasureRetryDelay = 5 * time.Second
	// lateUploadWindow outlasts a worker that was storing a version as it was erased.
	lateUploadWindow = dedupWindow
)

// RunErasures finishes every erasure that is left undone, until ctx ends. Any number
// may run at once.
func RunErasures(ctx context.Context, log *Log, archives *Archives) {
	erased := log.Subscribe(func(data events.Data) bool {
		_, ok := data.(*events.SkillErased)
		return ok
	})
	// It idles for long, so it can fail but is never stuck.
	task := telemetry.StartTask("erasure", math.MaxInt64)
	defer task.End(nil)
	names, added, warned := log.withErasures(), time.Now(), false
	for {
		var again <-chan time.Time
		err := FinishErasures(ctx, log, archives, names)
		switch {
		case err != nil:
			again, err = time.After(0), fmt.Errorf("an erased version is still on disk: %w", err)
		case time.Since(added) < lateUploadWindow:
			again = time.After(lateUploadWindow)
		default:
			names = nil
		}
		if err != nil && !warned && ctx.Err() == nil {
			slog.WarnContext(ctx, err.Error())
		}
		warned = err != nil
		task.Report(err)
		select {
		case <-erased.Ready:
			added = time.Now()
		case <-again:
		case <-ctx.Done():
		}
		if !bus.Sleep(ctx, erasureRetryDelay) {
			return
		}
		names = slices.Compact(slices.Sorted(slices.Values(append(names, erased.Take()...))))
	}
}

func (l *Log) withErasures() (names []string) {
	l.View(func(s *lifecycle.State) { names = s.WithErasures() })
	return names
}

// erasedSince reports whether an erasure has been recorded that an earlier state lacks.
func (l *Log) erasedSince(ctx context.Context, earlier *lifecycle.State) (bool, error) {
	return Read(ctx, l, func(s *lifecycle.State) (bool, error) { return s.LastErasure() > earlier.LastErasure(), nil })
}

// FinishErasures destroys what is stored of the erased versions of some skills. It
// finds its work in the streams, so it may be killed at any point, or run beside another.
func FinishErasures(ctx context.Context, log *Log, archives *Archives, names []string) error {
	if len(names) == 0 {
		return nil
	}
	left, err := log.addTombstones(ctx, names)
	if err != nil {
		return err
	}
	named, erased := map[string]bool{}, map[string]bool{}
	log.View(func(s *lifecycle.State) {
		for _, stored := range s.Stored() {
			named[stored.ID] = true
		}
		for _, name := range names {
			for _, digest := range s.ErasedDigests(name) {
				erased[digest] = true
			}
		}
	})
	chunks, err := archives.chunksOfErased(ctx, named, left.archives, erased)
	if err != nil || len(chunks)+len(left.positions) == 0 {
		return err
	}
	for _, stream := range []string{ArchivesStream, events.Stream} {
		if err := awaitReplicas(ctx, log.bus, stream); err != nil {
			return err
		}
	}
	// The archives go first, since the events are what names them.
	if err := secureDelete(ctx, log.bus, archives.stream, chunks); err != nil {
		return err
	}
	return secureDelete(ctx, log.bus, log.stream, left.positions)
}

// remains is what the store may still hold of erased versions.
type remains struct {
	// positions are those of the events that hold text.
	positions []uint64
	// archives holds the IDs that their events give.
	archives map[string]bool
}

// addTombstones gives a stub to each event that holds an erased version's text.
func (l *Log) addTombstones(ctx context.Context, names []string) (remains, error) {
	left := remains{archives: map[string]bool{}}
	if err := l.CatchUp(ctx); err != nil {
		return left, err
	}
	batch := tombstone{log: l}
	for _, name := range names {
		if err := l.eachOn(ctx, events.Subject(name, "*"), 0, func(m Message) error {
			e, ok := l.erasedEvent(m)
			if !ok {
				return nil
			}
			left.add(e.Data)
			stub, hasText, err := lifecycle.NewStub(lifecycle.Record{Event: e, KnownLosses: m.Headers.KnownLosses})
			if err != nil || !hasText {
				return err
			}
			left.positions = append(left.positions, m.Position)
			return batch.add(ctx, e, stub)
		}); err != nil {
			return left, err
		}
	}
	return left, batch.flush(ctx)
}

// erasedEvent returns a message's event if that is about an erased version.
func (l *Log) erasedEvent(m Message) (e events.Event, ok bool) {
	e, err := m.Decode()
	l.View(func(s *lifecycle.State) { ok = err == nil && s.IsErased(e) })
	return e, ok
}

func (r remains) add(data events.Data) {
	switch data := data.(type) {
	case *events.SkillCreated:
		r.archives[data.Archive.ID] = true
	case *events.RunFinished:
		if data.Output != nil {
			r.archives[data.Output.ID] = true
		}
	}
}

// tombstone collects stubs, and appends them in batches.
type tombstone struct {
	log       *Log
	originals []events.Event
	stubs     []events.Stub
	size      int
}

func (t *tombstone) add(ctx context.Context, original events.Event, stub events.Stub) error {
	t.originals, t.stubs, t.size = append(t.originals, original), append(t.stubs, stub), t.size+len(stub.Event)
	if t.size < maxTombstoneBytes {
		return nil
	}
	return t.flush(ctx)
}

func (t *tombstone) flush(ctx context.Context) error {
	_, err := t.log.Append(ctx, events.Server, func(*lifecycle.State) (events.Data, error) {
		var uncovered []events.Stub
		for i, e := range t.originals {
			if !t.log.tombstones.Load().Covers(e) {
				uncovered = append(uncovered, t.stubs[i])
			}
		}
		if len(uncovered) == 0 {
			return nil, nil
		}
		return &events.LogErased{Stubs: uncovered}, nil
	})
	*t = tombstone{log: t.log}
	return err
}
