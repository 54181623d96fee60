package scheduler

import (
	"cmp"
	"context"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	// maxSleep bounds how late a trigger is after a laptop wakes, since
	// timers stand still while it sleeps.
	maxSleep   = 10 * time.Second
	retryAfter = time.Second
	// appendsInFlight lets a cluster batch the triggers of one second.
	appendsInFlight = 256
)

// timedRule is something that time alone brings about.
type timedRule struct {
	// skills yields all that the duty may concern, and movedBy reports whether
	// an event can bring the next time of its subject forward.
	skills  func(*lifecycle.State) iter.Seq[string]
	movedBy func(events.Data) bool
	next    func(s *lifecycle.State, name string, now time.Time) (time.Time, bool)
	rule    func(s *lifecycle.State, name string, now time.Time) (events.Data, error)
}

// clock does a duty for each skill when it is due. Every scheduler has its own,
// and the log lets only one of them append.
type clock struct {
	timedRule
	log       *store.Log
	timetable timetable

	mu sync.Mutex
	// changed holds the subjects of the events since the timetable was planned.
	changed map[string]bool
	wake    chan struct{}
}

func newClock(log *store.Log, d timedRule) *clock {
	c := &clock{timedRule: d, log: log, timetable: newTimetable(), changed: map[string]bool{events.Server: true}, wake: make(chan struct{}, 1)}
	log.Observe(func(e events.Event) {
		if d.movedBy(e.Data) {
			c.replanSoon(e.Subject)
		}
	})
	return c
}

func (c *clock) replanSoon(about string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed[about] = true
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *clock) run(ctx context.Context) error {
	task := telemetry.StartTask("scheduler", telemetry.StuckAfter)
	defer task.End(nil)
	for ctx.Err() == nil {
		task.Beat()
		c.replan()
		c.appendDue(ctx, task, c.timetable.takeDue(time.Now()))
		sleep := maxSleep
		if next, ok := c.timetable.next(); ok {
			sleep = min(sleep, time.Until(next))
		}
		select {
		case <-ctx.Done():
		case <-c.wake:
		case <-time.After(sleep):
		}
	}
	return nil
}

func (c *clock) replan() {
	c.mu.Lock()
	changed := c.changed
	c.changed = map[string]bool{}
	c.mu.Unlock()
	now := time.Now()
	c.log.View(func(s *lifecycle.State) {
		if changed[events.Server] {
			for name := range c.skills(s) {
				changed[name] = true
			}
		}
		for name := range changed {
			if at, ok := c.next(s, name, now); ok {
				c.timetable.set(name, at)
			}
		}
	})
}

func (c *clock) appendDue(ctx context.Context, task *telemetry.Task, names []string) {
	failures := make([]error, len(names))
	// Each goroutine takes many, since growing a new one's stack for an append
	// is a good part of its cost.
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(len(names), appendsInFlight) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(names)); i = taken.Add(1) - 1 {
				_, failures[i] = c.log.Append(ctx, names[i], func(s *lifecycle.State) (events.Data, error) {
					return c.rule(s, names[i], time.Now())
				})
				task.Beat()
			}
		})
	}
	workers.Wait()
	if err := cmp.Or(failures...); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "a trigger or the end of a run was not recorded, and will be tried again", "error", err)
	}
	for i, name := range names {
		if failures[i] != nil {
			c.timetable.set(name, time.Now().Add(retryAfter))
		} else {
			c.replanSoon(name)
		}
	}
}
