// Package meter ends a scan that takes too much time or memory. It does so by
// a panic, as encoding/json ends a walk, so that no detector carries errors.
package meter

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// interval is how often a scan reads the clock. Most end before the first time.
	interval = 20 * time.Millisecond
	// Small is the most bytes that a scan may hold without waiting for largeTurn.
	Small = 16 << 20
)

// largeTurn lets one scan at a time hold more than Small, so that a process's
// memory does not grow by a whole limit for each core.
var largeTurn = make(chan struct{}, 1)

// Meter belongs to one scan, on one goroutine.
type Meter struct {
	ctx      context.Context
	maxTime  time.Duration
	maxBytes int

	timer   *time.Timer
	rang    atomic.Bool
	pinned  bool          // to a thread, whose processor time is then the scan's
	began   time.Duration // by that thread's clock
	held    int
	hasTurn bool
}

// Stop is what a Meter panics with.
type Stop string

// The reasons to stop.
const (
	OutOfTime   Stop = "it takes too long"
	OutOfMemory Stop = "it takes too much memory"
	Canceled    Stop = "the scan was canceled"
)

// Start returns a Meter that allows this much processor time and memory, until
// ctx ends. The same goroutine must Close it.
func Start(ctx context.Context, maxTime time.Duration, maxBytes int) *Meter {
	m := &Meter{ctx: ctx, maxTime: maxTime, maxBytes: maxBytes}
	m.rang.Store(ctx.Err() != nil)
	m.timer = time.AfterFunc(interval, func() { m.rang.Store(true) })
	return m
}

// Close ends the scan.
func (m *Meter) Close() {
	m.timer.Stop()
	if m.pinned {
		runtime.UnlockOSThread()
	}
	if m.hasTurn {
		<-largeTurn
	}
}

// Check belongs in every loop whose length a skill chooses.
func (m *Meter) Check() {
	if m.rang.Load() {
		m.checkClock()
	}
}

func (m *Meter) checkClock() {
	if m.ctx.Err() != nil {
		panic(Canceled)
	}
	if !m.pinned {
		runtime.LockOSThread()
		m.pinned, m.began = true, threadTime()
	}
	if threadTime()-m.began >= m.maxTime {
		panic(OutOfTime)
	}
	m.rang.Store(false)
	m.timer.Reset(interval)
}

// Hold is Check, and counts about this many bytes as in use.
func (m *Meter) Hold(bytes int) {
	m.Check()
	if m.held+bytes > m.maxBytes {
		panic(OutOfMemory)
	}
	if m.held+bytes > Small && !m.hasTurn {
		select {
		case largeTurn <- struct{}{}:
			m.hasTurn = true
		case <-m.ctx.Done():
			panic(Canceled)
		}
	}
	m.held += bytes
}

// Release takes back a Hold.
func (m *Meter) Release(bytes int) { m.held -= bytes }

// Write holds the bytes, so that a stream can be counted as it is read.
func (m *Meter) Write(p []byte) (int, error) {
	m.Hold(len(p))
	return len(p), nil
}
