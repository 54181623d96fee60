package app

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Resolve returns the full name of the skill that the caller means by a name
// with or without its scope. Every other method takes a full name.
func (c Caller) Resolve(name string) (string, error) {
	return query(c, (*lifecycle.State).Resolve, name)
}

// List returns one page of skills.
func (c Caller) List(q api.Query) (api.Page, error) {
	return query(c, (*lifecycle.State).List, q)
}

// Summary describes a skill by one version: for the digest "", the current one.
func (c Caller) Summary(name, digest string) (api.Summary, error) {
	return query2(c, (*lifecycle.State).Summary, name, digest)
}

// Detail is Show without what the scan found. It reads the state alone, and starts no scan.
func (c Caller) Detail(name, digest string) (detail api.Detail, err error) {
	c.gate.Log.View(func(s *lifecycle.State) { detail, _, err = s.Show(c.Principal, name, digest, time.Now()) })
	return detail, err
}

// Show describes one version of a skill: for the digest "", the current one.
func (c Caller) Show(ctx context.Context, name, digest string) (detail api.Detail, err error) {
	c.scanForRollback(ctx, name, digest)
	var positions []uint64
	c.gate.Log.View(func(s *lifecycle.State) { detail, positions, err = s.Show(c.Principal, name, digest, time.Now()) })
	if err != nil {
		return detail, err
	}
	for _, position := range positions {
		e, err := c.gate.Log.Event(ctx, position)
		if err != nil {
			return detail, err
		}
		switch data := e.Data.(type) {
		case *events.SkillScanned:
			detail.Findings, detail.FindingCount, detail.Usage = data.Findings, data.FindingCount, data.Usage
		case *events.OpinionRecorded:
			detail.Findings, detail.FindingCount = slices.Concat(detail.Findings, data.Findings), detail.FindingCount+len(data.Findings)
			slices.SortStableFunc(detail.Findings, worstFirst)
		default:
			return detail, fmt.Errorf("position %d of the log is not the scan of %s", position, name)
		}
	}
	return detail, nil
}

func worstFirst(a, b events.Finding) int {
	severities := []string{"critical", "high", "medium", "low"}
	return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
}

// Files returns the files of one version.
func (c Caller) Files(ctx context.Context, name, digest string) (*skill.Bundle, error) {
	v, err := c.open(name, digest)
	if err != nil {
		return nil, err
	}
	return c.gate.files(ctx, v)
}

// files gives up its memory's reservation on returning, as it cannot know what its
// caller will wait for. So it bounds how many large versions are read at once.
func (g *Gate) files(ctx context.Context, v lifecycle.Version) (*skill.Bundle, error) {
	release, err := g.Archives.Reserve(ctx, v.Archive.Size)
	if err != nil {
		return nil, err
	}
	defer release()
	return g.Archives.Bundle(ctx, v.Archive, v.Digest)
}

// Archive returns the files of one version as a tar archive, and its size.
func (c Caller) Archive(ctx context.Context, name, digest string) (io.Reader, int64, error) {
	v, err := c.open(name, digest)
	if err != nil {
		return nil, 0, err
	}
	archive, err := c.gate.Archives.Open(ctx, v.Archive, v.Digest)
	return archive, v.Archive.Size, err
}

// CheckFiles refuses as Files would, without reading them.
func (c Caller) CheckFiles(name, digest string) error {
	_, err := c.open(name, digest)
	return err
}

func (c Caller) open(name, digest string) (lifecycle.Version, error) {
	return query2(c, (*lifecycle.State).Open, name, digest)
}

// ArchiveSize is the number of bytes that Files would read, or 0 if it would
// refuse.
func (c Caller) ArchiveSize(name, digest string) int64 {
	v, _ := c.open(name, digest)
	return v.Archive.Size
}

// PublicSkills lists what anyone may install, if the owner has turned that on.
func (g *Gate) PublicSkills(ctx context.Context) ([]api.Listing, error) {
	return store.Read(ctx, g.Log, func(s *lifecycle.State) ([]api.Listing, error) { return s.PublicSkills(), nil })
}

// PublicFiles returns the files of one of the PublicSkills.
func (g *Gate) PublicFiles(ctx context.Context, name string) (*skill.Bundle, error) {
	v, err := store.Read(ctx, g.Log, func(s *lifecycle.State) (lifecycle.Version, error) { return s.OpenPublic(name) })
	if err != nil {
		return nil, err
	}
	return g.files(ctx, v)
}

// Grant returns what a skill's active version may use.
func (c Caller) Grant(name string) (api.Grant, error) {
	return query(c, (*lifecycle.State).Grant, name)
}

// CheckPermission returns p as a grant would record it, or says why none can hold it.
func (c Caller) CheckPermission(name string, p events.Permission) (events.Permission, error) {
	return query2(c, (*lifecycle.State).CheckPermission, name, p)
}

// RunGrant returns what a run in progress may use.
func (c Caller) RunGrant(name, run string) (api.Grant, error) {
	return query2(c, (*lifecycle.State).RunGrant, name, run)
}
