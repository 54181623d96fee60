package worker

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

// maxSleep bounds how late a rule is after a laptop wakes, since timers stand still
// while it sleeps.
const maxSleep = 10 * time.Second

// TimedRule is a lifecycle rule that comes due by the passing of time.
type TimedRule struct {
	// What names its event in a warning.
	What string
	// Skills yields all that the rule may concern. If it is nil, the rule is about
	// events.Server, whichever subject's event has moved it.
	Skills func(*lifecycle.State) iter.Seq[string]
	// MovedBy reports whether an event can make its subject due sooner. If it is nil,
	// any can that is not about a run.
	MovedBy func(events.Data) bool
	// Next says when Apply may next have an event for a skill.
	Next  func(s *lifecycle.State, name string, now time.Time) (time.Time, bool)
	Apply func(ctx context.Context, name string) error
	// InFlight is how many skills it is applied to at once, and RetryAfter its pause
	// after a failure.
	InFlight   int
	RetryAfter time.Duration
}

// Appending returns the Apply of a rule that needs nothing but the state.
func Appending(
	log *store.Log, rule func(s *lifecycle.State, name string, now time.Time) (events.Data, error),
) func(context.Context, string) error {
	return func(ctx context.Context, name string) error {
		_, err := log.Append(ctx, name, func(s *lifecycle.State) (events.Data, error) { return rule(s, name, time.Now()) })
		return err
	}
}

// clock applies a TimedRule to each skill when it is due.
type clock struct {
	TimedRule
	role    string
	log     *store.Log
	due     dueQueue
	changed *store.Subscription
}

// Schedule applies rule whenever it is due. Every process of the role does so, and
// the log lets only one of them append.
func (r *Router) Schedule(rule TimedRule) {
	if rule.MovedBy == nil {
		rule.MovedBy = func(data events.Data) bool { return !events.Trimmable(data) }
	}
	c := &clock{TimedRule: rule, role: r.Role, log: r.Log, due: newDueQueue(), changed: r.Log.Subscribe(rule.MovedBy)}
	c.changed.Add(events.Server)
	r.Go(c.run)
}

func (c *clock) run(ctx context.Context) error {
	task := telemetry.StartTask(c.role, telemetry.StuckAfter)
	defer task.End(nil)
	for ctx.Err() == nil {
		task.Beat()
		c.replan()
		c.appendDue(ctx, task, c.due.takeDue(time.Now()))
		sleep := maxSleep
		if next, ok := c.due.next(); ok {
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

// replan updates the queue. An event about the server may move every skill.
func (c *clock) replan() {
	changed, now := c.changed.Take(), time.Now()
	c.log.View(func(s *lifecycle.State) {
		if c.Skills == nil && len(changed) > 0 {
			changed = []string{events.Server}
		} else if slices.Contains(changed, events.Server) {
			changed = slices.AppendSeq(changed, c.Skills(s))
		}
		for _, name := range changed {
			if at, ok := c.Next(s, name, now); ok {
				c.due.set(name, at)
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
	for range min(len(names), c.InFlight) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(names)); i = taken.Add(1) - 1 {
				failures[i] = c.Apply(ctx, names[i])
				task.Beat()
			}
		})
	}
	workers.Wait()
	if err := cmp.Or(failures...); err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, c.What+" was not recorded, and will be tried again", "error", err)
	}
	for i, name := range names {
		if failures[i] != nil {
			c.due.set(name, time.Now().Add(c.RetryAfter))
		} else {
			c.changed.Add(name)
		}
	}
}

// dueQueue holds when to look at each skill next. Looking too early is
// harmless, so a revoked skill's entry is simply left to run out.
type dueQueue struct {
	byTime *btree.BTreeG[dueEntry]
	byName map[string]dueEntry
}

type dueEntry struct {
	at   time.Time
	name string
}

func newDueQueue() dueQueue {
	return dueQueue{
		byTime: btree.NewG(32, func(a, b dueEntry) bool { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.name, b.name)) < 0 }),
		byName: map[string]dueEntry{},
	}
}

func (t dueQueue) set(name string, at time.Time) {
	t.byTime.Delete(t.byName[name])
	// Round drops the monotonic reading, which stands still in a laptop's sleep.
	t.byName[name] = dueEntry{at.Round(0), name}
	t.byTime.ReplaceOrInsert(t.byName[name])
}

func (t dueQueue) next() (time.Time, bool) {
	first, ok := t.byTime.Min()
	return first.at, ok
}

func (t dueQueue) takeDue(now time.Time) (names []string) {
	for at, ok := t.next(); ok && !at.After(now); at, ok = t.next() {
		first, _ := t.byTime.DeleteMin()
		delete(t.byName, first.name)
		names = append(names, first.name)
	}
	return names
}
