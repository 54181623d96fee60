package folder

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// takeOverLinks replaces an original that is linked from elsewhere, by folder or
// file by file. Its source is not changed, and becomes the working copy.
func (p *pass) takeOverLinks(j *job, path string, original *skill.Bundle) error {
	if err := p.splitLinks(path); err != nil {
		return err
	}
	dir := p.join(path)
	links := linksTo(dir, skill.SourceDir(dir))
	if err := p.linkWorkingCopy(j, dir, links, original); err != nil {
		return err
	}
	for _, link := range links {
		target, _ := os.Readlink(filepath.Join(dir, link))
		m := gateMove{From: filepath.Join(path, link), Link: target}
		if link == "." {
			m.To = j.dir
		}
		p.gate.addMove(m)
	}
	if err := p.saveGate(); err != nil {
		return err
	}
	for _, link := range links {
		if err := os.Remove(filepath.Join(dir, link)); err != nil {
			return err
		}
	}
	// The working copy has the edits already.
	j.old = nil
	if fspath.Exists(dir) {
		return p.renameOriginal(path, j.folder)
	}
	p.gate.forgetOriginal(path)
	return nil
}

// linksTo lists the links in dir that lead to the same path under source, with
// SKILL.md last. If dir is itself a link, that is ".".
func linksTo(dir, source string) (links []string) {
	_ = filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
		rel, _ := filepath.Rel(dir, path)
		if err == nil && e.IsDir() && rel != "." && skill.IsLocal(e.Name()) {
			return filepath.SkipDir
		}
		if !isLink(path) {
			return nil
		}
		target, _ := filepath.EvalSymlinks(path)
		switch {
		case skill.IsSkillFile(rel):
			links = append(links, rel)
		case rel == "." || target == filepath.Join(source, rel):
			links = slices.Insert(links, 0, rel)
		}
		return nil
	})
	return links
}

// linkWorkingCopy makes the working copy a link to the original's source. If the
// original also has files of its own, it is a folder with the same links.
func (p *pass) linkWorkingCopy(j *job, dir string, links []string, original *skill.Bundle) error {
	inbox, err := resolveInbox(p.dir, p.inbox())
	if err != nil {
		return err
	}
	source, w := skill.SourceDir(dir), workingCopyOf(inbox, j.Name)
	if isSkill(w.dir) && skill.SourceDir(w.dir) == source && w.base != nil {
		return nil
	}
	if fspath.Exists(w.dir) {
		if _, err := p.setAside(j.Name, w.dir); err != nil {
			return err
		}
	}
	w.copyState = copyState{}
	if err := w.setBase(j.Name, cmp.Or(j.old, original)); err != nil {
		return err
	}
	if originalDigest(source) == original.Digest() || isLink(dir) {
		return os.Symlink(source, w.dir)
	}
	unlinked := skill.Bundle{Files: slices.DeleteFunc(slices.Clone(original.Files), func(f skill.File) bool {
		return slices.ContainsFunc(links, func(link string) bool { return fspath.Within(f.Path, link) })
	})}
	if err := unlinked.Write(w.dir); err != nil {
		return err
	}
	return addFiles(w.dir, source, links, os.Symlink)
}

// splitLinks makes path removable without writing through a link: each linked
// folder above it becomes a real one that holds a link to every entry.
func (p *pass) splitLinks(path string) error {
	parent := filepath.Dir(path)
	if parent == "." {
		return nil
	}
	if err := p.splitLinks(parent); err != nil {
		return err
	}
	link := p.join(parent)
	if isFolder(link) {
		return nil
	}
	source, err := filepath.EvalSymlinks(link)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	staged := unusedPath(filepath.Join(p.workDir(), "links")) + partSuffix
	if err := os.Mkdir(staged, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	for _, e := range entries {
		if err := os.Symlink(filepath.Join(source, e.Name()), filepath.Join(staged, e.Name())); err != nil {
			return err
		}
	}
	target, _ := os.Readlink(link)
	if err := p.recordMove(gateMove{From: parent, Link: target}); err != nil {
		return err
	}
	if exchange(staged, link) == nil {
		return nil
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.Rename(staged, link)
}
