package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/git"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/treewatch"
)

// ErrTracked refuses a change to a folder that is only checked.
var ErrTracked = errors.New("git tracks the skills here, so skillbus writes nothing; allow it with --tracked")

// IsCheckedOnly reports whether the skills in dir are checked where they lie,
// because it is a project's folder or git tracks skills in it.
func IsCheckedOnly(dir string) bool {
	_, checkOnly, _ := findState(dir)
	return checkOnly
}

// AllowTracked lets skillbus write in dir although git tracks it, as in a dotfiles
// repository. It lasts.
func AllowTracked(dir string) error {
	l, err := createLayout(dir)
	if err != nil {
		return err
	}
	lock, err := l.lock(context.Background())
	if err != nil {
		return err
	}
	defer lock.Close()
	r := l.readRecord()
	r.Tracked = true
	if err := writeJSON(l.recordFile(), r); err != nil {
		return err
	}
	return forgetProject(l.dir)
}

// GateProject makes dir a project's folder, even if git tracks nothing in it yet,
// and returns its scope. Nothing is written in the checkout.
func GateProject(dir string) (scope string, err error) {
	dir = treewatch.ResolveLinks(dir)
	if own, err := findLayout(dir); err == nil && own.inUse() {
		return "", fmt.Errorf("%s has been synced as an agent's own folder, but %w", dir, ErrTracked)
	}
	l, err := projectLayout(dir)
	if err != nil {
		return "", err
	}
	if scope := l.readRecord().Scope; scope != "" {
		return scope, nil
	}
	if scope, err = deriveScope(dir); err != nil {
		return "", err
	}
	lock, err := l.lock(context.Background())
	if err != nil {
		return "", err
	}
	defer lock.Close()
	return scope, writeJSON(l.recordFile(), record{Format: recordFormat, Scope: scope})
}

// projectLayout keeps the state outside the checkout, and out of reach of a commit.
func projectLayout(dir string) (layout, error) {
	config, err := os.UserConfigDir()
	if err != nil {
		return layout{}, fmt.Errorf("there is no place for the state of %s: %w", dir, err)
	}
	return layout{dir, filepath.Join(config, "skillbus", "projects", hashOf([]byte(dir)))}, nil
}

func forgetProject(dir string) error {
	if l, err := projectLayout(dir); err == nil {
		return os.RemoveAll(l.state)
	}
	return nil
}

// findRecorded returns the layout under which dir has been synced, if it has.
func findRecorded(dir string) (l layout, isProject bool, err error) {
	if l, err = findLayout(dir); err != nil {
		return l, false, err
	}
	if project, err := projectLayout(l.dir); err == nil && exists(project.recordFile()) {
		return project, true, nil
	}
	return l, false, nil
}

// findState is findRecorded, and also says whether dir may only be checked.
func findState(dir string) (l layout, checkOnly bool, err error) {
	l, isProject, err := findRecorded(dir)
	if err != nil || isProject {
		return l, isProject, err
	}
	if _, inCheckout := git.Find(l.dir); !inCheckout || l.readRecord().Tracked {
		return l, false, nil
	}
	tracked, err := git.Tracked(l.dir)
	if err != nil {
		return l, false, fmt.Errorf("%s is in a git checkout, but what git tracks is unknown (%w); put that right, or allow writing there with --tracked", dir, err)
	}
	// A folder that a repository only links to is tracked as that one link.
	return l, slices.ContainsFunc(tracked, func(file string) bool {
		return skill.IsSkillFile(filepath.Base(file)) || isLink(l.join(file)) && isSkill(l.join(file))
	}), nil
}

// openLayout returns the layout for a pass. A tracked folder that has never been
// synced is a project's.
func openLayout(dir string) (l layout, checkOnly bool, err error) {
	l, checkOnly, err = findState(dir)
	switch {
	case err != nil && exists(dir) && l.dir != "":
		return l, false, err
	case !checkOnly:
		l, err = createLayout(dir)
		return l, false, err
	case !l.inUse():
		if _, err := GateProject(dir); err != nil {
			return l, true, err
		}
		return findRecorded(dir)
	}
	return l, true, nil
}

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
		if name, _ := identify(dir); name != "" && name != bareName(e.Name) {
			e = &entry{Name: skill.JoinName(p.record.Scope, name)}
		}
		d, isActive := active[e.Name]
		switch {
		case isActive:
			e.Grant = &d
			p.check(e.Name, dir, p.checkSkill(ctx, e, dir))
		case slices.Contains(delivery.Withdrawn, e.Name):
			p.check(e.Name, dir, fmt.Errorf("%s was revoked or rejected, but git tracks this folder, so it stays; remove it with git rm", e.Name))
		default:
			p.reportOnce(Change{Kind: Unapproved, Name: e.Name, Path: dir})
		}
		if e.Name != "" && (p.record.Scope != "" || known[path] != nil) {
			p.record.Skills[path] = e
		}
	}
	if p.record.Scope == "" {
		p.check("", p.dir, ErrTracked)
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
	if resolved, _ := treewatch.RealPath(dir); skill.SourceDir(dir) != resolved {
		source, err := baseline.Compare(skill.SourceDir(dir))
		if err != nil {
			return nil, err
		}
		c.Hidden, c.Bytecode = append(c.Hidden, source.Hidden...), append(c.Bytecode, source.Bytecode...)
	}
	return unapprovedFiles(c), nil
}
