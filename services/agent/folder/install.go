package folder

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

const (
	parallelDownloads = 8
	// batchSize bounds the versions in memory, and the record is saved once for each.
	batchSize = 64
)

// job brings one skill's folder to one version.
type job struct {
	api.Grant
	// folder is the skill's place in the skills folder.
	folder  string
	version *skill.Bundle
	// old and partial are the versions that the entry's Digest and Next name, or nil
	// if they cannot be had.
	old, partial *skill.Bundle
	err          error

	// dir is where the files are written: the skill's folder, or for one that is not
	// there its folder in kept/, which is then renamed into place.
	dir      string
	rewriter *rewriter
}

// install installs, updates or restores skills. The record says what is coming
// before any approved file changes.
func (p *pass) install(ctx context.Context, skills []api.Grant) {
	for batch := range slices.Chunk(skills, batchSize) {
		jobs := p.download(ctx, batch)
		if ctx.Err() != nil {
			return
		}
		for _, j := range jobs {
			p.heartbeat()
			if j.err == nil {
				j.err = p.prepare(ctx, j)
			}
		}
		saveErr := p.save()
		for _, j := range jobs {
			dir := p.join(j.folder)
			// Edits are undone even on a full disk.
			if j.err == nil && (saveErr == nil || j.dir == dir) {
				j.err = p.finish(j)
			}
			if e := p.record.Skills[j.folder]; j.err != nil && e != nil && (e.Digest == j.Digest || e.Next != "") {
				p.differs[j.Name] = true
			}
			p.noteError(j.Name, dir, cmp.Or(j.err, saveErr))
		}
	}
}

func (p *pass) download(ctx context.Context, skills []api.Grant) (jobs []*job) {
	var downloads errgroup.Group
	downloads.SetLimit(parallelDownloads)
	for _, grant := range skills {
		j := &job{Grant: grant, folder: skill.BareName(grant.Name)}
		jobs = append(jobs, j)
		downloads.Go(func() error {
			dir := p.join(j.folder)
			j.version, j.err = p.fetchVersion(ctx, grant.Name, grant.Digest, dir)
			if e := p.record.Skills[j.folder]; e != nil {
				j.old, j.partial = p.versionsOf(ctx, e, dir)
			}
			return nil
		})
	}
	_ = downloads.Wait() // each failure is in its job
	return jobs
}

func (p *pass) versionsOf(ctx context.Context, e *entry, dir string) (old, partial *skill.Bundle) {
	if e.Digest != "" {
		old, _ = p.fetchVersion(ctx, e.Name, e.Digest, dir) // without it, what differs goes aside
	}
	return old, p.storedVersion(e.Name, e.Next)
}

// prepare makes room for a skill and saves its edits. It changes no approved file.
func (p *pass) prepare(ctx context.Context, j *job) error {
	j.dir = p.join(j.folder)
	e := p.record.Skills[j.folder]
	if e == nil || e.Digest == "" && p.originalOf(j) != "" || fspath.Exists(j.dir) && !isFolder(j.dir) {
		if e == nil {
			e = &entry{Name: j.Name}
		}
		if err := p.claimFolder(j, e); err != nil {
			return err
		}
	}
	if e.Found && j.old != nil {
		if _, err := p.copyAside(j.Name, j.old); err != nil {
			return err
		}
	}
	e.Found = false
	if !fspath.Exists(j.dir) {
		j.dir = p.keptDir(j.Name)
		if err := p.openKept(j, e); err != nil {
			return err
		}
	}
	var err error
	if j.rewriter, err = p.collectEdits(ctx, e, j.dir, j.old, j.partial, j.version); err != nil {
		return err
	}
	e.Next, e.Grant, p.record.Skills[j.folder] = j.Digest, &j.Grant, e
	return nil
}

// openKept makes the skill's folder in kept/. What a finished removal left there
// was local, although the rule that said so has gone with the version.
func (p *pass) openKept(j *job, e *entry) error {
	if !fspath.Exists(j.dir) || j.old != nil {
		return makeFolder(j.dir)
	}
	c, err := skill.Baseline{Version: j.version, Next: j.version}.Compare(j.dir)
	if err != nil {
		return err
	}
	for _, edit := range c.Edits {
		e.Local = append(e.Local, edit.Path)
	}
	return makeFolder(j.dir)
}

func (p *pass) finish(j *job) error {
	e, dir := p.record.Skills[j.folder], p.join(j.folder)
	err := j.rewriter.rewrite(j.version)
	j.rewriter.aside.report(p.Report, dir)
	if err != nil {
		return err
	}
	changed := j.dir != dir || !isApproved(j.rewriter.found) || e.Digest != j.Digest
	if j.dir != dir {
		err = os.Rename(j.dir, dir)
	} else if isFolder(p.keptDir(j.Name)) {
		err = p.returnKept(e, j.version)
	}
	if err != nil {
		return err
	}
	change := Change{Kind: Updated, Name: j.Name, Digest: j.Digest, Path: dir}
	switch e.Digest {
	case "":
		change.Kind = Installed
	case j.Digest:
		change.Kind = Restored
	}
	if change.Kind != Restored {
		err = p.advanceWorkingCopy(e, j.version)
	}
	e.Digest, e.Next = j.Digest, ""
	p.gate.forgetOriginal(j.folder)
	delete(p.clean, j.folder)
	if changed {
		p.Report(change)
	}
	return err
}

// returnKept gives a skill's kept files to a folder that was already there.
func (p *pass) returnKept(e *entry, version *skill.Bundle) error {
	kept := p.keptDir(e.Name)
	c, err := p.record.baseline(e, version).Compare(kept)
	if err != nil {
		return err
	}
	own := slices.Concat(c.Data, c.Local)
	if err := addFiles(p.join(skill.BareName(e.Name)), kept, own, move); err != nil {
		return err
	}
	for _, file := range own {
		removeEmptyParents(kept, file)
	}
	if !clearIfEmpty(kept) {
		_, err = p.setAside(e.Name, kept)
	}
	return err
}
