package app

import (
	"context"
	"errors"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Diff compares two versions of a skill. The default for to is the current
// one, and for from its baseline.
func (c Caller) Diff(ctx context.Context, name, from, to string) (api.Diff, error) {
	target, err := c.open(name, to)
	if err != nil {
		return api.Diff{}, err
	}
	base := from
	if from == "" {
		c.gate.Log.View(func(s *lifecycle.State) { base = s.Baseline(c.Principal, name, target.Digest) })
	}
	release, err := c.gate.Archives.Reserve(ctx, c.diffSize(name, base, target))
	if err != nil {
		return api.Diff{}, err
	}
	defer release()
	base, before, err := c.diffBase(ctx, name, base)
	if from == "" && errors.Is(err, store.ErrDamaged) {
		// An update must still be readable, so that it can replace a damaged version.
		base, before, err = c.diffBase(ctx, name, "")
	}
	if err != nil {
		return api.Diff{}, err
	}
	after, err := c.gate.Archives.Bundle(ctx, target.Archive, target.Digest)
	if err != nil {
		return api.Diff{}, err
	}
	diff := api.Diff{From: base, To: target.Digest, Files: []api.FileChange{}}
	for _, change := range review.Changes(before, after) {
		diff.Files = append(diff.Files, change.Describe())
	}
	return diff, nil
}

// diffSize is the memory that a comparison takes. With no base, the answer repeats the files.
func (c Caller) diffSize(name, base string, target lifecycle.Version) int64 {
	if base == "" {
		return 2 * target.Archive.Size
	}
	return c.ArchiveSize(name, base) + target.Archive.Size
}

// diffBase returns a version's full digest and its files, or for "" no files.
func (c Caller) diffBase(ctx context.Context, name, digest string) (string, *skill.Bundle, error) {
	if digest == "" {
		return "", &skill.Bundle{}, nil
	}
	v, err := c.open(name, digest)
	if err != nil {
		return "", nil, err
	}
	files, err := c.gate.Archives.Bundle(ctx, v.Archive, v.Digest)
	return v.Digest, files, err
}
