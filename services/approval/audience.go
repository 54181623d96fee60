package approval

import (
	"context"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// publish appends SkillPublished or SkillUnpublished.
func (a approval) publish(ctx context.Context, by lifecycle.Principal, c bus.About[api.Publication]) (api.Summary, error) {
	return a.change(ctx, by, c.Skill, func(s *lifecycle.State) (events.Data, error) { return s.Publish(by, c.Skill, c.Body) })
}

// choose appends SkillAdded or SkillRemoved.
func (a approval) choose(ctx context.Context, by lifecycle.Principal, c bus.About[api.Choice]) (api.Listing, error) {
	choose := func(s *lifecycle.State) (events.Data, error) { return s.Choose(by, c.Skill, c.Body, time.Now()) }
	if _, err := a.log.Append(ctx, c.Skill, choose); err != nil {
		return api.Listing{}, err
	}
	return store.Peek(a.log, func(s *lifecycle.State) (api.Listing, error) { return s.Chosen(by, c.Skill, c.Body) })
}

func (a approval) share(ctx context.Context, by lifecycle.Principal, c bus.About[api.Sharing]) (api.Summary, error) {
	return a.change(ctx, by, c.Skill, func(s *lifecycle.State) (events.Data, error) {
		return s.Share(by, c.Skill, c.Body.Shared)
	})
}

func (a approval) assign(ctx context.Context, by lifecycle.Principal, c bus.About[api.Assignment]) (api.Summary, error) {
	return a.change(ctx, by, c.Skill, func(s *lifecycle.State) (events.Data, error) {
		return s.Assign(by, c.Skill, c.Body.Agent)
	})
}
