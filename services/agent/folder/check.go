package folder

import (
	"context"
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// checkInPlace compares each skill with its approved version, and changes nothing.
func (p *pass) checkInPlace(ctx context.Context, delivery api.Delivery) {
	active, known := p.activeByName(delivery), p.record.Skills
	p.record.Skills = map[string]*entry{}
	for _, path := range p.otherSkills(nil) {
		dir := p.join(path)
		e := &entry{}
		if old := known[path]; old != nil {
			*e = entry{Name: old.Name, Digest: old.Digest, Local: old.Local}
		}
		if name, _ := identify(dir); name != "" && name != skill.BareName(e.Name) {
			e = &entry{Name: skill.JoinName(p.record.Scope, name)}
		}
		grant, isActive := active[e.Name]
		switch {
		case isActive:
			e.Grant = &grant
			p.noteError(e.Name, dir, p.checkSkill(ctx, e, dir))
		case slices.Contains(delivery.Withdrawn, e.Name):
			p.noteError(e.Name, dir, fmt.Errorf("%s was revoked or rejected, but git tracks this folder, so it stays; remove it with git rm", e.Name))
		default:
			p.reportOnce(Change{Kind: Unapproved, Name: e.Name, Path: dir})
		}
		if e.Name != "" && (p.record.Scope != "" || known[path] != nil) {
			p.record.Skills[path] = e
		}
	}
	if p.record.Scope == "" {
		p.noteError("", p.dir, ErrTracked)
	}
}

func (p *pass) checkSkill(ctx context.Context, e *entry, dir string) error {
	if p.record.Scope == "" && e.Digest != e.Grant.Digest {
		return nil // the entry must go on naming what is installed
	}
	version, err := p.fetchVersion(ctx, e.Name, e.Grant.Digest, dir)
	if err != nil {
		return err
	}
	e.Digest = e.Grant.Digest
	files, err := differences(p.record.baseline(e, version), dir)
	if len(files) > 0 {
		p.differs[e.Name] = true
		p.reportOnce(Change{Kind: Unapproved, Name: e.Name, Path: dir, Files: files})
	}
	return err
}

// differences lists the unapproved files in dir that could be loaded. A link
// may stand for the approved file that it leads to.
func differences(baseline skill.Baseline, dir string) ([]string, error) {
	c, err := baseline.Compare(dir)
	if err != nil {
		return nil, err
	}
	if len(c.Edits) > 0 {
		if bundle, err := baseline.Read(dir); err == nil && bundle.Digest() == baseline.Version.Digest() {
			c.Edits = nil
		}
	}
	// Linked folders were not entered, and their scripts run in the source.
	if resolved, _ := fspath.Real(dir); skill.SourceDir(dir) != resolved {
		source, err := baseline.Compare(skill.SourceDir(dir))
		if err != nil {
			return nil, err
		}
		c.Hidden, c.Bytecode = append(c.Hidden, source.Hidden...), append(c.Bytecode, source.Bytecode...)
	}
	return unapprovedFiles(c), nil
}
