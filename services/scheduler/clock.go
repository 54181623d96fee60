package scheduler

import (
	"cmp"
	"context"
	"iter"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/btree"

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

// timedRule is a lifecycle rule that comes due by the passing of time.
type timedRule struct {
	// skills yields all that the rule may concern.
	skills func(*lifecycle.State) iter.Seq[string]
	// movedBy reports whether an event can make its subject due sooner.
	movedBy func(events.Data) bool
	// next says when rule may next have an event for a skill.
	next func(s *lifecycle.State, name string, now time.Time) (time.Time, bool)
	rule func(s *lifecycle.State, name string, now time.Time) (events.Data, error)
}

// clock applies a timedRule to each skill when it is due. Every scheduler has
// its own clocks, and the log lets only one of them append.
type clock struct {
	timedRule
	log       *store.Log
	timetable timetable
	changed   *store.Subscription
}

func newClock(log *store.Log, r timedRule) *clock {
	c := &clock{timedRule: r, log: log, timetable: newTimetable(), changed: log.Subscribe(r.movedBy)}
	c.changed.Add(events.Server)
	return c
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
		case <-c.changed.Ready:
		case <-time.After(sleep):
		}
	}
	return nil
}

// replan updates the timetable. An event about the server may move every skill.
func (c *clock) replan() {
	changed, now := c.changed.Take(), time.Now()
	c.log.View(func(s *lifecycle.State) {
		if slices.Contains(changed, events.Server) {
			changed = slices.AppendSeq(changed, c.skills(s))
		}
		for _, name := range changed {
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
			c.changed.Add(name)
		}
	}
}

// timetable holds when to look at each skill next. Looking too early is
// harmless, so a revoked skill's entry is simply left to run out.
type timetable struct {
	byTime *btree.BTreeG[entry]
	byName map[string]entry
}

type entry struct {
	at   time.Time
	name string
}

func newTimetable() timetable {
	return timetable{
		byTime: btree.NewG(32, func(a, b entry) bool { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.name, b.name)) < 0 }),
		byName: map[string]entry{},
	}
}

func (t timetable) set(name string, at time.Time) {
	t.byTime.Delete(t.byName[name])
	// Round drops the monotonic reading, which stands still in a laptop's sleep.
	t.byName[name] = entry{at.Round(0), name}
	t.byTime.ReplaceOrInsert(t.byName[name])
}

func (t timetable) next() (time.Time, bool) {
	first, ok := t.byTime.Min()
	return first.at, ok
}

func (t timetable) takeDue(now time.Time) (names []string) {
	for at, ok := t.next(); ok && !at.After(now); at, ok = t.next() {
		first, _ := t.byTime.DeleteMin()
		delete(t.byName, first.name)
		names = append(names, first.name)
	}
	return names
}
