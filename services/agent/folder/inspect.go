package folder

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// A folder that never stops changing is dealt with after this many settling
// times, or it could stay live for ever. Edits add up, so taking them early does
// no harm, but a new skill may be a clone in progress.
const (
	maxEditWait     = 3
	maxNewSkillWait = 30
)

// changed returns the installed skills that need work and have settled.
func (p *pass) changed(installed []api.Grant) (due []api.Grant) {
	needsWork := make([]bool, len(installed))
	changedAt := make([]time.Time, len(installed))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, grant := range installed {
		folder := skill.BareName(grant.Name)
		if p.tree != nil {
			changedAt[i], _ = p.tree.Changed(p.join(folder))
			if at, wasClean := p.clean[folder]; wasClean && at.Equal(changedAt[i]) {
				continue
			}
		}
		p.heartbeat()
		readers.Go(func() error {
			needsWork[i] = p.inspect(folder)
			return nil
		})
	}
	_ = readers.Wait() // a folder that cannot be read needs work
	for i, grant := range installed {
		if folder := skill.BareName(grant.Name); !needsWork[i] {
			p.clean[folder] = changedAt[i]
		} else if p.hasSettled(folder, maxEditWait) {
			due = append(due, grant)
		}
	}
	return due
}

// inspect reports whether an installed skill needs work. It changes only that
// skill's entry and bytecode cache.
func (p *pass) inspect(folder string) (needsWork bool) {
	e, dir := p.record.Skills[folder], p.join(folder)
	version := p.storedVersion(e.Name, e.Digest)
	if version == nil || e.Found || !isFolder(dir) {
		return true
	}
	c, err := p.record.baseline(e, version).Compare(dir)
	if err != nil || removeBytecode(dir, c, nil) != nil || !isApproved(c) {
		return true
	}
	e.Local = ignoredFiles(c)
	maps.DeleteFunc(e.Open, func(file string, _ editorSave) bool { return swapTime(filepath.Join(dir, file)).IsZero() })
	return false
}

func (r record) baseline(e *entry, version *skill.Bundle) skill.Baseline {
	return skill.Baseline{Version: version, Exclude: e.Local, NoExecutableBit: r.NoExecutableBit}
}

// isApproved reports whether a folder holds nothing unapproved that could be
// loaded, once its bytecode cache is deleted.
func isApproved(c *skill.Comparison) bool { return len(unapprovedFiles(c)) == 0 }

func unapprovedFiles(c *skill.Comparison) (files []string) {
	for _, e := range c.Edits {
		files = append(files, e.Path)
	}
	return slices.Concat(files, c.Hidden, slices.DeleteFunc(slices.Clone(c.Bytecode), isCached))
}

// ignoredFiles lists the files that are local only because git ignores them.
func ignoredFiles(c *skill.Comparison) []string {
	return slices.DeleteFunc(slices.Clone(c.Local), func(file string) bool { return new(skill.Bundle).IsLocal(skill.File{Path: file}) })
}

// hasSettled reports whether path may be taken from whoever is writing it.
func (p *pass) hasSettled(path string, maxWait time.Duration) bool {
	if _, err := os.ReadDir(p.join(path)); p.tree == nil || err != nil {
		return true
	}
	since := cmp.Or(p.wasWaiting[path], time.Now())
	if _, settled := p.tree.Changed(p.join(path)); settled || time.Since(since) > maxWait*p.Settle {
		return true
	}
	p.waiting[path] = since
	return false
}
