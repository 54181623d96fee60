package store

import (
	"os"
	"runtime/debug"
)

const (
	// From longLog events on, most of the heap is the state. That is never freed,
	// so by Go's default the process would hold twice what it needs.
	longLog = 100_000
	// heapGrowth is how far, in percent, such a heap may grow between collections.
	heapGrowth = 35
)

// fitHeap gives way to an operator's own GOGC.
func fitHeap(events uint64) {
	if events >= longLog && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(heapGrowth)
	}
}
