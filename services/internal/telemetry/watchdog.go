package telemetry

import (
	"cmp"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

// The time that a task may go without a heartbeat.
const (
	// StuckAfter suits work on this machine and its NATS, and is longer than bus.Retry.
	StuckAfter = 30 * time.Second
	// SlowStuckAfter suits long polls, large archives and outside services.
	SlowStuckAfter = 2 * time.Minute
)

// Task is a loop or a piece of work that counts as stuck unless it beats or
// ends in time. It is safe for concurrent use.
type Task struct {
	name    string
	timeout time.Duration
	timer   *time.Timer
	ended   bool // guarded by watchdog
}

// watchdog holds the tasks of this process that are stuck or failing.
var watchdog = struct {
	sync.Mutex
	problems map[*Task]api.Problem
}{problems: map[*Task]api.Problem{}}

// StartTask begins to watch a task. Anyone may learn its name.
func StartTask(name string, timeout time.Duration) *Task {
	t := &Task{name: name, timeout: timeout}
	t.timer = time.AfterFunc(timeout, func() {
		t.set(api.Problem{Part: name, Stuck: true, Since: time.Now().Add(-timeout).UTC()})
		slog.Error("a part is stuck", "part", name, "for", timeout)
	})
	return t
}

// Beat says that the task is alive and well.
func (t *Task) Beat() { t.Report(nil) }

// Report says that the task is alive, and why it is failing, if it is.
func (t *Task) Report(failure error) {
	t.timer.Reset(t.timeout)
	var problem api.Problem
	if failure != nil {
		problem = api.Problem{Part: t.name, Since: time.Now().UTC(), Error: failure.Error()}
	}
	t.set(problem)
}

// End stops watching. Given a failure, the task stays among the Problems.
func (t *Task) End(failure error) {
	t.Report(failure)
	t.timer.Stop()
	watchdog.Lock()
	defer watchdog.Unlock()
	t.ended = true
}

func (t *Task) set(problem api.Problem) {
	watchdog.Lock()
	defer watchdog.Unlock()
	if t.ended {
		return
	}
	if last, ok := watchdog.problems[t]; ok && last.Stuck == problem.Stuck {
		problem.Since = last.Since
	}
	if problem.Part == "" {
		delete(watchdog.problems, t)
	} else {
		watchdog.problems[t] = problem
	}
}

// Problems lists what is stuck or failing in this process, once for each name.
func Problems() []api.Problem {
	watchdog.Lock()
	defer watchdog.Unlock()
	problems := slices.SortedFunc(maps.Values(watchdog.problems), func(a, b api.Problem) int {
		return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Error, b.Error), a.Since.Compare(b.Since))
	})
	return slices.CompactFunc(problems, func(a, b api.Problem) bool { return a.Part == b.Part && a.Error == b.Error })
}
