package store

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// From largeLogEvents on, most of the heap is the state. That is never freed,
	// so by Go's default the process would hold twice what it needs.
	largeLogEvents = 100_000
	// largeLogGCPercent is how far, in percent, such a heap may grow between collections.
	largeLogGCPercent = 25

	// A replay may fill the heap that its state is likely to need in the end, and so
	// collects far less often. Runs add little state, so the guess has a bound.
	heapPerEvent  = 1300
	maxReplayHeap = 400 << 20
	tuneInterval  = 50 * time.Millisecond
)

// tuneGC paces the collector for a large log: first for its replay, and from the call
// of replayed for good.
func tuneGC(events uint64) (replayed func()) {
	if events < largeLogEvents {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var tuning sync.WaitGroup
	tuning.Go(func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for percent := 0; bus.Sleep(ctx, tuneInterval); {
			metrics.Read(live)
			if next := replayGCPercent(events, live[0].Value.Uint64()); next != percent {
				percent = next
				setGCPercent(percent)
			}
		}
		setGCPercent(largeLogGCPercent)
	})
	return func() {
		cancel()
		tuning.Wait()
	}
}

// replayGCPercent is how far a heap with so many live bytes may grow during a replay.
func replayGCPercent(events, live uint64) int {
	const atMost = 200
	goal := min(events*heapPerEvent, maxReplayHeap)
	percent := int(100*goal/max(live, 1<<20)) - 100
	return min(max(percent, largeLogGCPercent), atMost)
}

// setGCPercent leaves alone a GOGC that the operator has set.
func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
