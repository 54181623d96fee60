package gate

import (
	"context"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

// Diff compares two versions of a skill. The default for to is the current
// one, and for from what an owner last approved.
func (c Caller) Diff(ctx context.Context, name, from, to string) (api.Diff, error) {
	target, err := c.open(name, to)
	if err != nil {
		return api.Diff{}, err
	}
	if from == "" {
		from = c.Baseline(name, target.Digest)
	}
	before := &skill.Bundle{}
	if from != "" {
		base, err := c.open(name, from)
		if err != nil {
			return api.Diff{}, err
		}
		from = base.Digest
		if before, err = c.Files(ctx, name, from); err != nil {
			return api.Diff{}, err
		}
	}
	after, err := c.Files(ctx, name, target.Digest)
	if err != nil {
		return api.Diff{}, err
	}
	diff := api.Diff{From: from, To: target.Digest, Files: []api.FileChange{}}
	for _, change := range review.Changes(before, after) {
		diff.Files = append(diff.Files, change.Describe())
	}
	return diff, nil
}

// Baseline returns the digest of the approved version to compare a version
// with, or "" if there is none.
func (c Caller) Baseline(name, digest string) (baseline string) {
	c.gate.Log.View(func(s *lifecycle.State) {
		if v, err := s.Open(c.Token, name, digest); err == nil {
			baseline = s.Baseline(c.Token, name, v)
		}
	})
	return baseline
}
