// Package approval is the worker that takes people's decisions, and applies their
// standing ones to the updates of followed sources. It appends SkillApproved,
// SkillRejected, SkillRevoked and SkillErased, or VoteCast where two must agree. It also
// records grants, who gets a skill, and that a deletion or a troubled run is settled.
package approval

import (
	"context"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

type approval struct {
	log      *store.Log
	archives *store.Archives
}

// Register adds the approval worker's handlers to r.
func Register(r *worker.Router, archives *store.Archives) {
	a := approval{log: r.Log, archives: archives}
	a.follow(r)
	worker.Serve(r, bus.DecideCommand, a.decide)
	worker.Serve(r, bus.EraseCommand, a.erase)
	worker.Serve(r, bus.ShareCommand, a.share)
	worker.Serve(r, bus.AssignCommand, a.assign)
	worker.Serve(r, bus.KeepCommand, a.keep)
	worker.Serve(r, bus.DismissCommand, a.dismiss)
	worker.Serve(r, bus.PublishCommand, a.publish)
	worker.Serve(r, bus.ChooseCommand, a.choose)
}

func (a approval) erase(ctx context.Context, by lifecycle.Principal, c bus.About[api.Erasure]) (struct{}, error) {
	_, err := a.log.Append(ctx, c.Skill, func(s *lifecycle.State) (events.Data, error) { return s.Erase(by, c.Skill, c.Body) })
	return struct{}{}, err
}

func (a approval) keep(ctx context.Context, by lifecycle.Principal, name string) (api.Summary, error) {
	return a.change(ctx, by, name, func(s *lifecycle.State) (events.Data, error) { return s.Keep(by, name) })
}

func (a approval) dismiss(ctx context.Context, by lifecycle.Principal, c bus.About[string]) (api.Summary, error) {
	return a.change(ctx, by, c.Skill, func(s *lifecycle.State) (events.Data, error) { return s.Dismiss(by, c.Skill, c.Body) })
}

func (a approval) change(ctx context.Context, by lifecycle.Principal, name string, rule store.Rule) (api.Summary, error) {
	if _, err := a.log.Append(ctx, name, rule); err != nil {
		return api.Summary{}, err
	}
	return store.Peek(a.log, func(s *lifecycle.State) (api.Summary, error) { return s.Summary(by, name, "") })
}
