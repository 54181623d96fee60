package skill

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// listing is a skill's folder, measured and checked but not yet read.
type listing struct {
	volume
	root root
	// source is set if the folder's files are links into another, as a dotfile
	// manager makes them.
	source  root
	skip    skipFunc
	entries []entry
	leftOut []string

	used    budget
	paths   pathSet
	visited int // files, folders and links
}

// skipFunc reports whether a file or folder is left out.
type skipFunc func(path string, isDir bool) bool

// entry is a file of the skill, or a fault in its place.
type entry struct {
	path   string // in the bundle
	root   root
	source string // under root, with links resolved
	info   fs.FileInfo
	err    error
}

// list leaves out what [IsLocal] or skip names. The caller closes the listing.
func list(v volume, dir string, skip skipFunc) (*listing, error) {
	root, err := v.openRoot(dir)
	if err != nil {
		return nil, err
	}
	l := &listing{volume: v, root: root, skip: skip, paths: pathSet{}}
	if err := l.addFolder(root, ".", []string{"."}); err != nil {
		l.close()
		return nil, err
	}
	slices.Sort(l.leftOut)
	return l, nil
}

func (l *listing) close() {
	l.root.Close()
	if l.source != nil {
		l.source.Close()
	}
}

// addFolder lists the last of ancestors under the bundle path at. The others are
// the folders that led to it.
func (l *listing) addFolder(root root, at string, ancestors []string) error {
	source := ancestors[len(ancestors)-1]
	infos, err := root.list(source)
	if err != nil {
		return err
	}
	// Files come before folders, so that SKILL.md is met before a limit is.
	slices.SortFunc(infos, func(a, b fs.FileInfo) int {
		if d := listOrder(a) - listOrder(b); d != 0 {
			return d
		}
		return strings.Compare(a.Name(), b.Name())
	})
	for _, info := range infos {
		if l.used.files > MaxFiles || l.visited > maxEntries {
			break
		}
		e := entry{path: path.Join(at, info.Name()), root: root, source: path.Join(source, info.Name()), info: info}
		if err := l.add(e, ancestors); err != nil {
			l.entries = append(l.entries, entry{path: e.path, err: err})
		}
	}
	return nil
}

func listOrder(info fs.FileInfo) int {
	switch {
	case IsSkillFile(info.Name()):
		return 0
	case info.Mode().IsRegular():
		return 1
	}
	return 2
}

func (l *listing) add(e entry, ancestors []string) (err error) {
	if l.visited++; l.visited > maxEntries {
		return tooManyFiles(e.path)
	}
	// Behind a linked folder a file has two paths, and a rule may name either.
	if isDir := e.info.IsDir(); IsLocal(e.info.Name()) || l.skip(e.path, isDir) || e.source != e.path && l.skip(e.source, isDir) {
		l.leftOut = append(l.leftOut, e.path)
		return nil
	}
	if err := checkPath(e.path); err != nil {
		return err
	}
	if e.info.Mode()&fs.ModeSymlink != 0 {
		if e, err = l.follow(e); err != nil {
			return err
		}
	}
	switch {
	case e.info.IsDir() && slices.Contains(ancestors, e.source):
		return fileErrorf(e.path, "the link leads back to a folder that holds it; remove it")
	case e.info.IsDir():
		return l.addFolder(e.root, e.path, append(ancestors, e.source))
	case !e.info.Mode().IsRegular():
		return fileErrorf(e.path, "this is a pipe, socket or device, not a regular file; remove it")
	}
	if err := l.used.add(e.path, e.info.Size()); err != nil {
		return err
	}
	if err := l.paths.add(e.path); err != nil {
		return err
	}
	l.entries = append(l.entries, e)
	return nil
}

// follow points e at its link's target.
func (l *listing) follow(e entry) (entry, error) {
	top, err := l.realPath(l.root.Name())
	if err != nil {
		return e, err
	}
	target, err := l.realPath(filepath.Join(top, e.path))
	if err != nil {
		return e, fileErrorf(e.path, "the link is broken or loops; remove it, or put the file in its place")
	}
	if source := sourceDir(l.volume, top); source != top && target == filepath.Join(source, e.path) {
		return l.followToSource(e, source)
	}
	inside, err := filepath.Rel(top, target)
	if err != nil || !filepath.IsLocal(inside) {
		return e, fileErrorf(e.path, "the link leads outside the skill's folder; put a copy in its place")
	}
	e.root, e.source = l.root, filepath.ToSlash(inside)
	if e.info, err = l.root.Stat(e.source); err != nil {
		return e, err
	}
	if localPart(e.source) != "" || l.skip(e.source, e.info.IsDir()) {
		return e, fileErrorf(e.path, "the link leads to %s, which is local and never bundled; remove it", quote(e.source))
	}
	return e, nil
}

func (l *listing) followToSource(e entry, source string) (_ entry, err error) {
	if l.source == nil {
		if l.source, err = l.openRoot(source); err != nil {
			return e, err
		}
	}
	e.root, e.source = l.source, e.path
	e.info, err = l.source.Stat(e.source)
	return e, err
}

// SourceDir returns the real folder that holds the SKILL.md of dir. It is
// another folder if dir or that file is a link.
func SourceDir(dir string) string { return sourceDir(disk{}, dir) }

func sourceDir(v volume, dir string) string {
	if file, err := v.realPath(filepath.Join(dir, FileName)); err == nil && IsSkillFile(filepath.Base(file)) {
		return filepath.Dir(file)
	}
	if resolved, err := v.realPath(dir); err == nil {
		return resolved
	}
	return dir
}
