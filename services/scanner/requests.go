package scanner

import (
	"context"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// rescan waits until the rules in force have scanned a skill, and tries a scan
// that failed once more.
func (s *scanner) rescan(_ context.Context, by lifecycle.Principal, name string) (api.Rescan, error) {
	done := api.Rescan{Name: name}
	requested, err := s.request(func(state *lifecycle.State) ([]lifecycle.ScanTask, error) { return state.ToRescan(by, name) })
	for _, j := range requested {
		switch o := s.jobs.await(j); {
		case o == nil:
			return done, api.Refuse(api.Unavailable, "the scanner is stopping; try again")
		case o.err != nil:
			return done, o.err
		case o.recorded != nil:
			done.Scanned++
			done.NewWarnings += len(o.recorded.NewWarnings)
		}
	}
	return done, err
}

// scanDecided queues a version that an owner might roll back to.
func (s *scanner) scanDecided(_ context.Context, by lifecycle.Principal, c bus.About[string]) (struct{}, error) {
	_, err := s.request(func(state *lifecycle.State) ([]lifecycle.ScanTask, error) {
		return state.ToScanForRollback(by, c.Skill, c.Body), nil
	})
	return struct{}{}, err
}

func (s *scanner) request(question func(*lifecycle.State) ([]lifecycle.ScanTask, error)) (requested []*job, err error) {
	tasks, err := store.Peek(s.log, question)
	if len(tasks) > 0 && s.rulesInForce() != s.rules.Digest() {
		return nil, api.Refuse(api.Unavailable, "%v", errOtherRules)
	}
	for _, task := range tasks {
		requested = append(requested, s.enqueue(task, true))
	}
	return requested, err
}
