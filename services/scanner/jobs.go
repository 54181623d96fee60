package scanner

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// job is one scan or opinion, from the queue to the log.
type job struct {
	lifecycle.ScanTask
	// ctx ends when the job is finished or dropped.
	ctx    context.Context
	cancel context.CancelFunc
	// requested says that an owner asked for it, so it is not dropped.
	requested bool
	// outcome gets a value, before ctx ends, unless the job is dropped.
	outcome *jobResult
}

// jobResult is not recorded if another process was first.
type jobResult struct {
	recorded    bool
	newWarnings int
	err         error
}

// jobs holds this process's unfinished jobs, by skill.
type jobs struct {
	ctx   context.Context
	close context.CancelFunc

	mu      sync.Mutex
	bySkill map[string][]*job
}

func newJobs() *jobs {
	ctx, cancel := context.WithCancel(context.Background())
	return &jobs{ctx: ctx, close: cancel, bySkill: map[string][]*job{}}
}

// add returns the one job for a version.
func (all *jobs) add(task lifecycle.ScanTask, requested bool) (j *job, isNew bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, j := range all.bySkill[task.Skill] {
		if j.Digest == task.Digest {
			j.requested = j.requested || requested
			return j, false
		}
	}
	j = &job{ScanTask: task, requested: requested}
	j.ctx, j.cancel = context.WithCancel(all.ctx)
	all.bySkill[task.Skill] = append(all.bySkill[task.Skill], j)
	return j, true
}

func (all *jobs) dropExcept(name string, due []lifecycle.ScanTask) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.remove(name, func(j *job) bool {
		return !j.isWanted(due)
	})
}

func (all *jobs) isWanted(j *job, due []lifecycle.ScanTask) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	return j.isWanted(due)
}

func (j *job) isWanted(due []lifecycle.ScanTask) bool {
	return j.requested || slices.ContainsFunc(due, func(task lifecycle.ScanTask) bool { return task.Digest == j.Digest })
}

func (all *jobs) finish(done *job, o jobResult) {
	all.mu.Lock()
	defer all.mu.Unlock()
	done.outcome = &o
	all.remove(done.Skill, func(j *job) bool { return j == done })
}

// await returns nil if the job was dropped.
func (all *jobs) await(j *job) *jobResult {
	<-j.ctx.Done()
	all.mu.Lock()
	defer all.mu.Unlock()
	return j.outcome
}

func (all *jobs) remove(name string, over func(*job) bool) {
	var kept []*job
	for _, j := range all.bySkill[name] {
		if over(j) {
			j.cancel()
		} else {
			kept = append(kept, j)
		}
	}
	all.bySkill[name] = kept
	if kept == nil {
		delete(all.bySkill, name)
	}
}

func (all *jobs) skills() []string {
	all.mu.Lock()
	defer all.mu.Unlock()
	return slices.Collect(maps.Keys(all.bySkill))
}
