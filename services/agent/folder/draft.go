package folder

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Submitter is the part of a [client.Client] that takes drafts.
type Submitter interface {
	Submit(ctx context.Context, bundle *skill.Bundle, options api.SubmitOptions) (api.Receipt, error)
}

// Draft is a folder as it would be submitted.
type Draft struct {
	*skill.Bundle

	name, base string       // of the skill that it began from, if any
	project    bool         // that skill is a project's
	copy       *workingCopy // set if the folder is a working copy with a base
}

// ReadDraft reads any skill's folder. If that is an installed skill or a working
// copy, the draft knows the version that it began from, and holds no saved state.
func ReadDraft(dir string) (*Draft, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	d := &Draft{}
	w := readWorkingCopy(abs)
	baseline := w.baseline()
	if w.base != nil {
		d.name, d.base, d.copy = w.Name, w.Base, w
	} else if l, r, e := findEntry(abs); e != nil {
		digest := cmp.Or(e.Digest, e.Next)
		baseline = r.baseline(e, l.storedVersion(e.Name, digest))
		d.name, d.base, d.project = e.Name, digest, r.Scope != ""
	}
	if d.Bundle, err = baseline.Read(dir); err != nil {
		return nil, err
	}
	// Under another name it is another skill.
	if manifest, err := d.Manifest(); err == nil && manifest.Name != bareName(d.name) {
		d.name, d.base, d.copy = "", "", nil
	}
	return d, nil
}

// Scope is that of the skill that the draft began from.
func (d *Draft) Scope() string {
	scope, _ := skill.SplitName(d.name)
	return scope
}

// Submit sends the draft. It replaces the draft that the same working copy sent
// before; [IsBlocked] is true of the error if it may not replace the one that waits.
func (d *Draft) Submit(ctx context.Context, server Submitter, o api.SubmitOptions) (api.Receipt, error) {
	if o.Scope != "" && o.Scope != d.Scope() {
		return server.Submit(ctx, d.Bundle, o)
	}
	o.Scope, o.Project = d.Scope(), o.Project || d.project
	if !d.project { // git keeps a project's history
		o.Base = d.base
	}
	if d.copy == nil {
		return server.Submit(ctx, d.Bundle, o)
	}
	// Even by hand it goes as a watcher's, so that an untouched copy of an old version
	// is no draft. Only a copy that was changed may go back to an earlier version.
	byHand, changed := !o.Watcher, d.Digest() != d.base || len(d.copy.submitted()) > 0
	o.Watcher = true
	receipt, err := d.replaceOwn(ctx, server, o)
	if err != nil || !byHand || !changed || receipt.Standing == api.Pending {
		return receipt, err
	}
	o.Watcher = false
	receipt, err = d.replaceOwn(ctx, server, o)
	if err == nil && receipt.Standing == api.Active {
		_ = d.copy.setSubmitted() // nothing waits now
	}
	return receipt, err
}

// replaceOwn tries each digest that the working copy may have waiting.
func (d *Draft) replaceOwn(ctx context.Context, server Submitter, o api.SubmitOptions) (api.Receipt, error) {
	// The digest is noted first, because a crash may lose the answer. An inbox that
	// cannot be written only makes the next draft wait for this one.
	digest, earlier := d.Digest(), d.copy.submitted()
	earlier = earlier[:min(len(earlier), maxUnanswered)]
	if !slices.Contains(earlier, digest) {
		_ = d.copy.setSubmitted(append([]string{digest}, earlier...)...)
	}
	for i := 0; ; i++ {
		if i < len(earlier) {
			o.Replaces = earlier[i]
		}
		receipt, err := server.Submit(ctx, d.Bundle, o)
		switch {
		case IsBlocked(err) && i+1 < len(earlier):
			continue
		case api.IsRefused(err), err == nil && receipt.Standing != api.Pending:
			_ = d.copy.setSubmitted(earlier...)
		case err == nil:
			_ = d.copy.setSubmitted(digest)
		}
		return receipt, err
	}
}

// maxUnanswered bounds the digests that a working copy remembers.
const maxUnanswered = 8

// IsBlocked reports whether a draft was refused because another waits.
func IsBlocked(err error) bool { return err != nil && api.RefusalOf(err).Field == "pending" }

// Edit is a skill's working copy, ready for an editor.
type Edit struct {
	Dir string
	// Behind says that it lacks the active version's changes, which conflict with
	// its own.
	Behind bool
}

// OpenForEdit returns the working copy of a skill, with the active version merged
// in. It is in the inbox of the skills folder dir. A project's skill is its own
// working copy.
func OpenForEdit(ctx context.Context, server Server, dir, name, digest string, o Options) (Edit, error) {
	if l, checkOnly, err := findState(dir); err == nil && checkOnly {
		for folder, e := range l.readRecord().Skills {
			if e.Name == name {
				return Edit{Dir: l.join(folder)}, nil
			}
		}
		return Edit{}, fmt.Errorf("%s is not in %s, which git tracks; name its skills folder with --dir", name, dir)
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
	if w := workingCopyOf(p.Inbox, name); digest == "" && isSkill(w.dir) {
		return Edit{Dir: w.dir}, nil
	}
	detail, err := server.Show(ctx, name, digest)
	if err != nil {
		return Edit{}, err
	}
	version, err := server.Download(ctx, name, detail.Version.Digest)
	if err != nil {
		return Edit{}, err
	}
	w := workingCopyOf(p.Inbox, name)
	// Whoever opens a draft that was turned down means to fix it.
	if w.base == nil || !isSkill(w.dir) {
		if w, err = p.openWorkingCopy(ctx, name, version); err != nil {
			return Edit{}, err
		}
	}
	caughtUp, err := w.catchUp(version)
	return Edit{Dir: w.dir, Behind: !caughtUp}, err
}
