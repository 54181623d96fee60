package folder

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Edit is a skill's working copy, ready for an editor.
type Edit struct {
	Dir string
	// Behind says that it lacks the active version's changes, which conflict with
	// its own.
	Behind bool
}

// OpenForEdit returns the working copy of the skill that current describes, with
// the active version merged in. It is in the inbox of the skills folder dir. An
// undecided original, or a project's skill, is its own working copy.
func OpenForEdit(ctx context.Context, server Server, dir string, current api.Detail, o Options) (Edit, error) {
	name := current.Name
	if l, checkOnly, err := findState(dir); err == nil && checkOnly {
		for folder, e := range l.readRecord().Skills {
			if e.Name == name && current.Project {
				return Edit{Dir: l.join(folder)}, nil
			}
		}
		return Edit{}, fmt.Errorf("%s is not a project's skill in %s, and %w", name, dir, ErrTracked)
	}
	p, unlock, err := lockedPass(ctx, server, dir, o)
	if err != nil {
		return Edit{}, err
	}
	defer unlock()
	p.Inbox = cmp.Or(p.record.Inbox, p.gate.Inbox, DefaultInbox(p.dir))
	for _, path := range slices.Sorted(maps.Keys(p.gate.Originals)) {
		if p.gate.Originals[path] == name {
			return Edit{Dir: p.join(path)}, nil
		}
	}
	w := workingCopyOf(p.Inbox, name)
	active, isActive := current.Active()
	if !isActive && isSkill(w.dir) {
		return Edit{Dir: w.dir}, nil
	}
	version, err := server.Download(ctx, name, cmp.Or(active.Digest, current.Version.Digest))
	if err != nil {
		return Edit{}, err
	}
	// A copy whose draft was turned down is kept, since its author means to fix it.
	if w.base == nil || !isSkill(w.dir) {
		if w, err = p.openWorkingCopy(ctx, name, version); err != nil {
			return Edit{}, err
		}
	}
	caughtUp, err := w.catchUp(version)
	if err != nil || !caughtUp {
		return Edit{Dir: w.dir, Behind: true}, err
	}
	if current.Version.Standing == api.Pending && current.Undoes == "" && !w.isLinked() && w.digest() == w.Base {
		// Another agent's draft cannot be read, and goes on waiting.
		if draft, unreadable := server.Download(ctx, name, current.Version.Digest); unreadable == nil {
			err = w.continueDraft(draft)
		}
	}
	return Edit{Dir: w.dir}, err
}

// continueDraft makes an untouched copy hold a draft that was written elsewhere.
func (w *workingCopy) continueDraft(draft *skill.Bundle) error {
	for _, f := range draft.Files {
		w.include(f.Path)
	}
	if err := w.save(); err != nil {
		return err
	}
	if _, err := w.merge(draft); err != nil {
		return err
	}
	return w.setSubmitted(draft.Digest())
}
