package server

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// softLimit is what garbage may bring a process to, unless what it uses needs more.
// NATS leaves several times an archive's size behind when it reads or writes one, and by
// Go's default each large skill in use would allow as much garbage again.
const softLimit = 300 << 20

// minRoom for garbage lets one of the largest skills be read between collections.
const minRoom = 64 << 20

// limitGarbage leaves alone a collector that the operator has tuned.
var limitGarbage = sync.OnceFunc(func() {
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		followLiveMemory(0)
	}
})

// followLiveMemory sets the limit after every collection. A fixed one would have a
// process with a large state do nothing but collect.
func followLiveMemory(previous int64) {
	live := readMetric("/gc/heap/live:bytes")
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

func readMetric(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
