package folder

import (
	"cmp"
	"context"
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
	project    string       // the scope of the project that the folder is in
	copy       *workingCopy // set if the folder is a working copy with a base
}

// ReadDraft reads any skill's folder. If that is an installed skill or a working
// copy, the draft knows the version that it began from, and holds no saved state.
func ReadDraft(dir string) (*Draft, error) { return readDraft(dir, false) }

// ReadImport is ReadDraft for a skill in a folder that an agent has been using,
// where even a first draft leaves out what looks like saved state.
func ReadImport(dir string) (*Draft, error) { return readDraft(dir, true) }

func readDraft(dir string, inUse bool) (*Draft, error) {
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
		d.name, d.base, d.project = e.Name, digest, r.Scope
	} else {
		d.project = r.Scope
		if linked := workingCopyLinkedTo(abs); linked != nil {
			baseline = linked.baseline()
		}
	}
	baseline.InUse = d.base == "" && (inUse || d.project != "" || isUndecided(abs))
	if d.Bundle, err = baseline.Read(dir); err != nil {
		return nil, err
	}
	// Under another name it is another skill.
	if manifest, err := d.Manifest(); err == nil && manifest.Name != skill.BareName(d.name) {
		d.name, d.base, d.copy = "", "", nil
	}
	return d, nil
}

// Scope is that of the skill that the draft began from.
func (d *Draft) Scope() string {
	scope, _ := skill.SplitName(d.name)
	return cmp.Or(d.project, scope)
}

// Submit sends the draft. It replaces the draft that the same working copy sent
// before; [IsBlocked] is true of the error if it may not replace the one that waits.
func (d *Draft) Submit(ctx context.Context, server Submitter, o api.SubmitOptions) (api.Receipt, error) {
	if o.Scope != "" && o.Scope != d.Scope() {
		return server.Submit(ctx, d.Bundle, o)
	}
	o.Scope, o.Project = d.Scope(), o.Project || d.project != ""
	if d.project == "" { // git keeps a project's history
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
