package scanner

import (
	"context"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// opinionWait is how long a rescan waits for the model, which goes on without it.
// It is less than a command may take.
const opinionWait = 4 * time.Second

// rescan waits until the rules in force have scanned a skill, and tries a scan
// that failed once more. It also asks the model about versions without an answer.
func (s *scanner) rescan(ctx context.Context, by lifecycle.Principal, name string) (api.Rescan, error) {
	done := api.Rescan{Name: name}
	requested, err := s.request(func(state *lifecycle.State) ([]lifecycle.ScanTask, error) { return state.ToRescan(by, name) })
	for _, j := range requested {
		switch o := s.jobs.await(j); {
		case o == nil:
			return done, api.Refuse(api.Unavailable, "the scanner is stopping; try again")
		case o.err != nil:
			return done, o.err
		case o.recorded:
			done.Scanned++
			done.NewWarnings += o.newWarnings
		}
	}
	if err != nil {
		return done, err
	}
	tasks, err := store.Peek(s.log, func(state *lifecycle.State) ([]lifecycle.ScanTask, error) { return state.ToAskAgain(by, name) })
	if len(tasks) > 0 && !s.hasModelInForce() {
		return done, api.Refuse(api.Unavailable, "%v", errOtherRules)
	}
	ctx, cancel := context.WithTimeout(ctx, opinionWait)
	defer cancel()
	for _, task := range tasks {
		done.Asked++
		j := s.enqueueOpinion(task, true)
		select {
		case <-ctx.Done():
		case <-j.ctx.Done():
			if o := s.opinionJobs.await(j); o != nil {
				done.NewWarnings += o.newWarnings
			}
		}
	}
	return done, err
}

// scanDecided queues a version that an owner might roll back to.
func (s *scanner) scanDecided(_ context.Context, by lifecycle.Principal, c bus.About[string]) (struct{}, error) {
	requested, err := s.request(func(state *lifecycle.State) ([]lifecycle.ScanTask, error) {
		return state.ToScanForRollback(by, c.Skill, c.Body), nil
	})
	for _, j := range requested {
		var awaited bool
		s.log.View(func(state *lifecycle.State) { awaited = state.Skill(j.Skill).Version(j.Digest).AwaitsOpinion })
		if awaited && s.hasModelInForce() {
			s.enqueueOpinion(j.ScanTask, true)
		}
	}
	return struct{}{}, err
}

func (s *scanner) request(question func(*lifecycle.State) ([]lifecycle.ScanTask, error)) (requested []*job, err error) {
	tasks, err := store.Peek(s.log, question)
	if len(tasks) > 0 && s.rulesInForce() != s.digest {
		return nil, api.Refuse(api.Unavailable, "%v", errOtherRules)
	}
	for _, task := range tasks {
		requested = append(requested, s.enqueue(task, true))
	}
	return requested, err
}
