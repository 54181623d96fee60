// Package author is the worker that takes drafts, from principals and from the
// sources that it polls: it validates one, stores its folder and appends SkillCreated.
package author

import (
	"context"
	"log/slog"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

type author struct {
	log      *store.Log
	archives *store.Archives
}

// Register adds the author's handler to r.
func Register(r *worker.Router, archives *store.Archives) {
	worker.Serve(r, bus.SubmitCommand, author{log: r.Log, archives: archives}.submit)
}

// memoryFor is what unpack takes, beside the command itself.
func memoryFor(upload bus.Upload) int64 {
	switch {
	case upload.Staged == nil:
		return 0
	case upload.JSON:
		return 3 * upload.Staged.Size // The text, its fields and the files.
	default:
		return upload.Staged.Size
	}
}

// unpack returns the files of an upload.
func (a author) unpack(ctx context.Context, upload bus.Upload) (bundle *skill.Bundle, err error) {
	data := upload.Inline
	if upload.Staged != nil {
		if data, err = a.archives.Unstage(ctx, *upload.Staged); err != nil {
			return nil, err
		}
	}
	if !upload.JSON {
		bundle, err = skill.Unpack(data)
		return bundle, invalid(err)
	}
	fields, err := bus.Decode[skill.Draft](data)
	if err != nil {
		return nil, err
	}
	bundle, err = fields.Bundle()
	return bundle, invalid(err)
}

func (a author) submit(ctx context.Context, by lifecycle.Principal, upload bus.Upload) (api.Receipt, error) {
	release, err := a.archives.Reserve(ctx, memoryFor(upload))
	if err != nil {
		return api.Receipt{}, err
	}
	defer release()
	bundle, err := a.unpack(ctx, upload)
	if err != nil {
		return api.Receipt{}, err
	}
	bundle = bundle.WithoutLocalFiles()
	d, err := newDraft(bundle)
	if err != nil {
		return api.Receipt{}, invalid(err)
	}
	d.SubmitOptions = upload.Options
	name, err := store.Peek(a.log, func(s *lifecycle.State) (string, error) { return s.DraftName(by, d.Draft) })
	if err != nil {
		return api.Receipt{}, err
	}
	created, err := a.record(ctx, name, d, func(s *lifecycle.State, d lifecycle.Draft) (events.Data, error) { return s.Submit(by, name, d) })
	if err == nil && created == nil {
		err = a.repair(ctx, name, d)
	}
	if err != nil {
		return api.Receipt{}, err
	}
	summary, err := store.Peek(a.log, func(s *lifecycle.State) (api.Summary, error) {
		return s.Summary(by, name, d.Digest)
	})
	return api.Receipt{Summary: summary, Changed: created != nil, LeftOut: bundle.LeftOut}, err
}

// draft is a valid folder, and its files.
type draft struct {
	lifecycle.Draft
	bundle *skill.Bundle
}

func newDraft(bundle *skill.Bundle) (draft, error) {
	manifest, err := bundle.Submittable()
	if err != nil {
		return draft{}, err
	}
	return draft{lifecycle.Draft{
		Manifest: manifest, Digest: bundle.Digest(), Files: len(bundle.Files), Archive: events.Archive{Size: bundle.PackedSize()},
	}, bundle}, nil
}

// draftRule is the lifecycle's rule for a principal's draft, or for a source's.
type draftRule func(*lifecycle.State, lifecycle.Draft) (events.Data, error)

// record stores a draft's archive, and appends what rule decides.
func (a author) record(ctx context.Context, name string, d draft, rule draftRule) (events.Data, error) {
	decide := func(s *lifecycle.State) (events.Data, error) { return rule(s, d.Draft) }
	// A dry run first, so that a refused or known draft stores nothing.
	data, err := store.Peek(a.log, decide)
	planned, ok := data.(*events.SkillCreated)
	if err != nil || !ok {
		return nil, err
	}
	if planned.Archive.ID == "" {
		d.Archive, err = a.archives.PutBundle(ctx, d.bundle)
	} else {
		err = a.repair(ctx, name, d)
	}
	if err != nil {
		return nil, err
	}
	return a.log.Append(ctx, name, decide)
}

// repair stores a known version's archive again if it is damaged.
func (a author) repair(ctx context.Context, name string, d draft) error {
	var known events.Archive
	a.log.View(func(s *lifecycle.State) {
		if v := s.Skill(name).Version(d.Digest); v != nil && v.Standing != api.Erased {
			known = v.Archive
		}
	})
	if known.ID == "" {
		return nil
	}
	repaired, err := a.archives.Repair(ctx, known, d.Digest, d.bundle)
	if repaired && err == nil {
		slog.WarnContext(ctx, "repaired a damaged archive", "skill", name, "digest", d.Digest)
	}
	return err
}

// invalid makes a refusal of a fault in a draft. Nil stays nil.
func invalid(err error) error {
	if err == nil {
		return nil
	}
	return api.Refuse(api.Invalid, "%v", err)
}
