package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// Ungate undoes [Gate] or [GateProject]. Originals get back their places and
// their links, and new skills return from the inbox unless they were turned down.
// Installed skills stay. report, which may be nil, is told of each change.
func Ungate(dir string, report func(Change)) error {
	if !fspath.Exists(dir) {
		return forgetProject(fspath.Resolve(dir))
	}
	l, checkOnly, err := findState(dir)
	if err != nil {
		return ignoreMissing(err)
	}
	if checkOnly {
		return forgetProject(l.dir)
	}
	if !fspath.Exists(l.gateFile()) {
		return nil
	}
	p, unlock, err := lockedPass(context.Background(), nil, dir, Options{Report: report})
	if err != nil {
		return err
	}
	defer unlock()
	for i, m := range slices.Backward(p.gate.Moves) {
		if err := p.undoMove(m); err != nil {
			return errors.Join(fmt.Errorf("putting back %s: %w", p.join(m.From), err), p.save())
		}
		p.gate.Moves = p.gate.Moves[:i]
	}
	if err := writeJSON(p.recordFile(), p.record); err != nil {
		return err
	}
	return ignoreMissing(os.Remove(p.gateFile()))
}

func (p *pass) undoMove(m gateMove) error {
	from := p.join(m.From)
	if m.Link != "" {
		return p.restoreLink(m)
	}
	if !fspath.Exists(m.To) || !clearIfEmpty(from) {
		return nil
	}
	if err := makeParents(p.dir, m.From); err != nil {
		return err
	}
	if err := move(m.To, from); err != nil {
		return err
	}
	if filepath.Dir(m.To) == p.dir {
		delete(p.record.Skills, filepath.Base(m.To))
	}
	p.Report(Change{Kind: PutBack, Path: from})
	return nil
}

// restoreLink puts a link back. What replaced it goes aside, after the link's
// source has been given the state that the skill has saved since.
func (p *pass) restoreLink(m gateMove) error {
	from := p.join(m.From)
	if target, _ := os.Readlink(from); target == m.Link {
		return nil
	}
	source := m.Link
	if !filepath.IsAbs(source) {
		source = filepath.Join(filepath.Dir(from), source)
	}
	if _, err := os.Stat(source); err != nil {
		return nil //nolint:nilerr // the installed copy is all that is left
	}
	if e := p.record.Skills[filepath.Base(m.To)]; e != nil && m.To == p.join(skill.BareName(e.Name)) && isFolder(m.To) {
		if version := p.storedVersion(e.Name, e.Digest); version != nil {
			if c, err := p.record.baseline(e, version).Compare(m.To); err == nil {
				_ = addFiles(source, m.To, slices.Concat(c.Data, c.Local), move) // what stays goes aside
			}
		}
		if _, err := p.moveAside(m.To); err != nil {
			return err
		}
		delete(p.record.Skills, skill.BareName(e.Name))
	}
	if fspath.Exists(from) {
		if _, err := p.moveAside(from); err != nil {
			return err
		}
	}
	if err := makeParents(p.dir, m.From); err != nil {
		return err
	}
	if err := os.Symlink(m.Link, from); err != nil {
		return err
	}
	delete(p.record.Skills, firstPart(m.From))
	p.Report(Change{Kind: PutBack, Path: from})
	return nil
}
