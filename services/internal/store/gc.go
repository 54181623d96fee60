package store

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/skillbus/skillbus/services/internal/bus"
)

// This file has all of a server's tuning of the collector: for a large log, for large
// skills, and for many held requests.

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

// tuneGCForLog paces the collector for a large log: first for its replay, and from the
// call of replayed for good.
func tuneGCForLog(events uint64) (replayed func()) {
	if events < largeLogEvents {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var tuning sync.WaitGroup
	tuning.Go(func() {
		for percent := 0; bus.Sleep(ctx, tuneInterval); {
			if next := replayGCPercent(events, uint64(readMetric(liveHeap))); next != percent {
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

// softLimit is what garbage may bring a process to, unless what it uses needs more.
// NATS leaves several times an archive's size behind when it reads or writes one, and by
// Go's default each large skill in use would allow as much garbage again.
const softLimit = 300 << 20

// minRoom for garbage lets one of the largest skills be read between collections.
const minRoom = 64 << 20

// LimitGarbage keeps a soft limit on the process's memory. It leaves alone a collector
// that the operator has tuned.
var LimitGarbage = sync.OnceFunc(func() {
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		followLiveMemory(0)
	}
})

// followLiveMemory sets the limit after every collection. A fixed one would have a
// process with a large state do nothing but collect.
func followLiveMemory(previous int64) {
	live := readMetric(liveHeap)
	besideHeap := readMetric("/memory/classes/total:bytes") - readMetric("/memory/classes/heap/released:bytes") -
		readMetric("/memory/classes/heap/free:bytes") - readMetric("/memory/classes/heap/objects:bytes")
	// A collection's cost follows the memory that holds pointers, which files do not.
	room := max(minRoom, readMetric("/gc/scan/heap:bytes"))
	limit := max(softLimit, besideHeap+live+room)
	if limit != previous {
		debug.SetMemoryLimit(limit)
	}
	// An object with a pointer is never batched with others, so the next collection frees it.
	runtime.AddCleanup(new(*int), followLiveMemory, limit)
}

const liveHeap = "/gc/heap/live:bytes"

func readMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

const (
	// From manyWaiters on, most of the process is their connections, which last too.
	manyWaiters          = 2000
	manyWaitersGCPercent = 20
)

var tuneGCForWaiters = sync.OnceFunc(func() { setGCPercent(manyWaitersGCPercent) })
