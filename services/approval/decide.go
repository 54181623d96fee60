package approval

import (
	"context"
	"errors"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

func (a approval) decide(ctx context.Context, by lifecycle.Principal, c bus.About[api.Decision]) (api.Outcome, error) {
	decide := func(s *lifecycle.State) (events.Data, error) { return s.Decide(by, c.Skill, c.Body) }
	// A dry run first, so that a refused or repeated approval reads no archive.
	planned, err := store.Peek(a.log, decide)
	if err != nil {
		return api.Outcome{}, err
	}
	if planned != nil {
		if err := a.record(ctx, by, c, decide); err != nil {
			return api.Outcome{}, err
		}
	}
	return store.Peek(a.log, func(s *lifecycle.State) (api.Outcome, error) { return s.DecisionResult(by, c.Skill, c.Body), nil })
}

func (a approval) record(ctx context.Context, by lifecycle.Principal, c bus.About[api.Decision], decide store.Rule) error {
	if c.Body.Verb == api.Approve {
		if err := a.checkArchive(ctx, by, c.Skill, c.Body.Digest); err != nil {
			return err
		}
	}
	// An approval takes a second event if its grant is recorded first.
	for range 2 {
		appended, err := a.log.Append(ctx, c.Skill, decide)
		if _, prepared := appended.(*events.GrantPrepared); !prepared {
			return err
		}
	}
	return api.Refuse(api.Conflict, "the grant of %s changed meanwhile, so nothing was approved; review it as it is now", c.Skill)
}

func (a approval) checkArchive(ctx context.Context, by lifecycle.Principal, name, digest string) error {
	v, err := store.Peek(a.log, func(s *lifecycle.State) (lifecycle.Version, error) { return s.Open(by, name, digest) })
	if err != nil {
		return err
	}
	return a.checkFiles(ctx, name, v)
}

// checkFiles refuses a version that no owner can read and no agent install.
func (a approval) checkFiles(ctx context.Context, name string, v lifecycle.Version) error {
	err := a.archives.Check(ctx, v.Archive, v.Digest)
	if errors.Is(err, store.ErrDamaged) {
		return api.Refuse(api.Conflict, "%s %s cannot be approved: %v", name, api.ShortDigest(v.Digest), err)
	}
	return err
}
