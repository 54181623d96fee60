package skill

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Tree is a folder that is not on disk, such as a git commit. Its paths are those
// of [fs.ValidPath]. It follows no link, and is given no path that passes through one.
type Tree interface {
	Lstat(path string) (fs.FileInfo, error)
	ReadDir(dir string) ([]fs.FileInfo, error)
	// ReadFile returns a link's target as its data.
	ReadFile(path string) ([]byte, error)
}

// FindIn is [Find] for a folder of a tree. A link that leaves the tree is broken.
func FindIn(tree Tree, dir string) (dirs []string, problems []*Error) {
	f := newFinder(treeVolume{tree})
	f.findAll([]string{dir})
	for i, dir := range f.dirs {
		f.dirs[i] = filepath.ToSlash(dir)
	}
	return f.dirs, f.problems
}

// ReadIn is [Read] for a folder of a tree, as if git tracked every file.
func ReadIn(tree Tree, dir string) (*Bundle, error) {
	v := treeVolume{tree}
	rules := newIgnoreRules(func(file string) []byte { return v.readSmallFile(path.Join(dir, file)) })
	bundle, err := read(v, dir, allFiles, rules.leavesOut)
	return bundle, In(dir, err)
}

const (
	// maxLinks and maxLinkLength are what Linux allows in one path.
	maxLinks      = 40
	maxLinkLength = 4096
)

var errBadLink = errors.New("a link loops, or leads out of the tree")

type treeVolume struct{ tree Tree }

func (v treeVolume) realPath(file string) (string, error) {
	resolved, links := ".", 0
	for rest := strings.Split(filepath.ToSlash(file), "/"); len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if next == ".." {
			return "", errBadLink
		}
		info, err := v.tree.Lstat(next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		if links++; links > maxLinks || info.Size() > maxLinkLength {
			return "", errBadLink
		}
		target, err := v.tree.ReadFile(next)
		if err != nil {
			return "", err
		}
		if len(target) == 0 || target[0] == '/' {
			return "", errBadLink
		}
		rest = append(strings.Split(string(target), "/"), rest...)
	}
	return filepath.FromSlash(resolved), nil
}

// resolve is realPath as the tree takes it.
func (v treeVolume) resolve(file string) (string, error) {
	resolved, err := v.realPath(file)
	return filepath.ToSlash(resolved), err
}

func (v treeVolume) stat(file string) (fs.FileInfo, error) {
	resolved, err := v.resolve(file)
	if err != nil {
		return nil, err
	}
	return v.tree.Lstat(resolved)
}

func (v treeVolume) readDir(dir string) ([]fs.DirEntry, error) {
	resolved, err := v.resolve(dir)
	if err != nil {
		return nil, err
	}
	infos, err := v.tree.ReadDir(resolved)
	entries := make([]fs.DirEntry, len(infos))
	for i, info := range infos {
		entries[i] = fs.FileInfoToDirEntry(info)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

func (v treeVolume) readSmallFile(file string) []byte {
	info, err := v.stat(file)
	if err != nil || !isSmallFile(info) {
		return nil
	}
	resolved, _ := v.resolve(file)
	text, _ := v.tree.ReadFile(resolved) // bundling the file reports the fault
	return text
}

func (v treeVolume) openRoot(dir string) (root, error) {
	resolved, err := v.resolve(dir)
	return treeRoot{v, resolved}, err
}

type treeRoot struct {
	treeVolume
	dir string
}

func (r treeRoot) Name() string { return r.dir }
func (r treeRoot) Close() error { return nil }

func (r treeRoot) Stat(file string) (fs.FileInfo, error) { return r.stat(path.Join(r.dir, file)) }

func (r treeRoot) list(dir string) ([]fs.FileInfo, error) {
	return r.tree.ReadDir(path.Join(r.dir, dir))
}

func (r treeRoot) read(file string, _ int64) ([]byte, error) {
	return r.tree.ReadFile(path.Join(r.dir, file))
}
