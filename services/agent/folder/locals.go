package folder

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
)

// passOnLocals puts the .env, .venv and node_modules under from in the same
// places under to, replacing nothing. It reports whether from has no local file
// left that is worth keeping. If from is a link, its target is not changed, and
// to gets links.
func passOnLocals(from, to string) (complete bool) {
	carry := move
	if !isFolder(from) {
		target, err := filepath.EvalSymlinks(from)
		if err != nil {
			return false
		}
		from, carry = target, os.Symlink
	}
	complete = true
	err := filepath.WalkDir(from, func(path string, e fs.DirEntry, err error) error {
		if err != nil || path == from || !skill.IsLocal(e.Name()) {
			return err
		}
		if skill.KeptOnSync(e.Name()) {
			rel := path[len(from)+1:]
			place := filepath.Join(to, rel)
			carried := makeFolders(to, filepath.Dir(rel)) == nil && !exists(place) && carry(path, place) == nil
			// A pass that was cut short may have carried it already.
			complete = complete && (carried || sameFile(path, place))
		} else if strings.EqualFold(e.Name(), ".git") {
			complete = false // the other local files are caches
		}
		if e.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
	return complete && err == nil
}

// move leaves a file in both places where it can, so that a copy that is set
// aside keeps its settings.
func move(from, to string) error {
	if info, err := os.Lstat(from); err == nil && info.Mode().IsRegular() && os.Link(from, to) == nil {
		return nil
	}
	return os.Rename(from, to)
}

// makeFolders makes root and rel under it, and follows no link.
func makeFolders(root, rel string) error {
	if rel != "." {
		if err := makeFolders(root, filepath.Dir(rel)); err != nil {
			return err
		}
	}
	return makeOwn(filepath.Join(root, rel))
}

// returnKept hands local files that wait in kept/ to the skills that are back.
func (p *pass) returnKept(active map[string]version) {
	entries, _ := os.ReadDir(p.kept("")) // they stay kept
	for _, e := range entries {
		if v, ok := active[e.Name()]; ok && p.record.Skills[e.Name()].Digest == v.Digest && isFolder(p.path(e.Name())) {
			p.check(e.Name(), p.path(e.Name()), p.restoreKept(e.Name()))
		}
	}
}

func (p *pass) restoreKept(name string) error {
	kept := p.kept(name)
	if !isFolder(kept) {
		return nil
	}
	if passOnLocals(kept, p.path(name)) && onlyLocals(kept) {
		return os.RemoveAll(kept)
	}
	to, err := p.setAside(kept, name)
	if to != "" {
		p.Report(Change{Kind: MovedAside, Name: name, Path: kept, MovedTo: to})
	}
	return err
}

// onlyLocals reports whether nobody has put anything else in dir.
func onlyLocals(dir string) bool {
	bundle, err := skill.Read(dir)
	return err == nil && len(bundle.Files) == 0
}
