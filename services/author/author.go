// Package author is the worker that takes drafts: it validates one, stores its
// folder and appends SkillCreated.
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
	bundle, err := a.unpack(ctx, upload)
	if err != nil {
		return api.Receipt{}, err
	}
	bundle = bundle.WithoutLocalFiles()
	manifest, err := bundle.Submittable()
	if err != nil {
		return api.Receipt{}, invalid(err)
	}
	packed := bundle.Pack()
	draft := lifecycle.Draft{
		SubmitOptions: upload.Options, Manifest: manifest, Digest: bundle.Digest(),
		Files: len(bundle.Files), Archive: events.Archive{Size: int64(len(packed))},
	}
	name, err := store.Peek(a.log, func(s *lifecycle.State) (string, error) { return s.DraftName(by, draft) })
	if err != nil {
		return api.Receipt{}, err
	}
	submit := func(s *lifecycle.State) (events.Data, error) { return s.Submit(by, name, draft) }

	// A dry run first, so that a refused or known draft stores nothing.
	created, err := store.Peek(a.log, submit)
	if err != nil {
		return api.Receipt{}, err
	}
	if err := a.repair(ctx, name, draft.Digest, packed); err != nil {
		return api.Receipt{}, err
	}
	if planned, ok := created.(*events.SkillCreated); ok {
		if planned.Archive.ID == "" {
			if draft.Archive, err = a.archives.Put(ctx, packed); err != nil {
				return api.Receipt{}, err
			}
		}
		if created, err = a.log.Append(ctx, name, submit); err != nil {
			return api.Receipt{}, err
		}
	}
	summary, err := store.Peek(a.log, func(s *lifecycle.State) (api.Summary, error) {
		return s.Summary(by, name, draft.Digest)
	})
	return api.Receipt{Summary: summary, Changed: created != nil, LeftOut: bundle.LeftOut}, err
}

// repair stores a known version's archive again if it is damaged.
func (a author) repair(ctx context.Context, name, digest string, packed []byte) error {
	var known events.Archive
	a.log.View(func(s *lifecycle.State) {
		if v := s.Skill(name).Version(digest); v != nil && v.Standing != api.Erased {
			known = v.Archive
		}
	})
	if known.ID == "" {
		return nil
	}
	repaired, err := a.archives.Repair(ctx, known, packed)
	if repaired && err == nil {
		slog.WarnContext(ctx, "repaired a damaged archive", "skill", name, "digest", digest)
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
