package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// Tree is the files of one commit, as a [skill.Tree]. A submodule is an empty
// folder, as in a plain clone. It is not safe for concurrent use.
type Tree struct {
	ctx     context.Context
	objects objects
	root    *entry
	folders map[plumbing.Hash]folder

	entries, steps int
	read           int64
	err            error
}

type folder map[string]*entry

// entry is a file, a link or a folder, and its own fs.FileInfo.
type entry struct {
	tree *Tree
	name string
	mode filemode.FileMode
	hash plumbing.Hash
}

func newTree(ctx context.Context, all objects, commit plumbing.Hash) (*Tree, error) {
	t := &Tree{ctx: ctx, objects: all, folders: map[plumbing.Hash]folder{}}
	data, err := t.object(commit, plumbing.CommitObject)
	if err != nil {
		return nil, err
	}
	root, ok := firstHash(data, "tree ")
	if !ok {
		return nil, fmt.Errorf("the commit %s is malformed", commit)
	}
	t.root = &entry{tree: t, name: ".", mode: filemode.Dir, hash: root}
	_, err = t.open(t.root)
	return t, err
}

// firstHash reads the first line of a commit or a tag.
func firstHash(data []byte, key string) (plumbing.Hash, bool) {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	hex, ok := strings.CutPrefix(string(line), key)
	return plumbing.NewHash(hex), ok && plumbing.IsHash(hex)
}

// Err returns the first failure that is the repository's, and not one folder's.
// After one, what was read is not the whole commit.
func (t *Tree) Err() error { return t.err }

func (t *Tree) fail(err error) error {
	t.err = cmp.Or(t.err, err)
	return t.err
}

func (t *Tree) step(entries int) error {
	if t.steps += entries; t.steps > maxSteps {
		return t.fail(overLimit("searching it takes more than %d steps", maxSteps))
	}
	return t.fail(context.Cause(t.ctx))
}

func (t *Tree) object(hash plumbing.Hash, kind plumbing.ObjectType) ([]byte, error) {
	data, err := t.objects.read(hash, kind)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		err = fmt.Errorf("the repository lacks the %s %s", kind, hash)
	}
	if t.read += int64(len(data)); t.read > maxRead {
		err = overLimit("its skills come to more than %d GiB", maxRead>>30)
	}
	return data, t.fail(err)
}

var errBadFolder = errors.New("git would not check this folder out: it is malformed, or has a name such as .. in it")

// open returns what is in a folder. Anything else has nothing in it.
func (t *Tree) open(dir *entry) (folder, error) {
	if dir.mode != filemode.Dir {
		return nil, nil
	}
	if known, ok := t.folders[dir.hash]; ok {
		return known, nil
	}
	data, err := t.object(dir.hash, plumbing.TreeObject)
	if err != nil {
		return nil, err
	}
	// Each entry is an octal mode, a space, a name, a NUL and a hash.
	entries := folder{}
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		octal, name, _ := strings.Cut(string(head), " ")
		e := &entry{tree: t, name: name}
		e.mode, err = filemode.New(octal)
		badName := name == "" || name == "." || name == ".." || strings.Contains(name, "/") || len(name) > maxNameLength
		if err != nil || badName || entries[name] != nil || len(rest) < len(e.hash) {
			return nil, errBadFolder
		}
		if t.entries++; t.entries > maxObjects {
			return nil, t.fail(overLimit("it has more than %d files and folders", maxObjects))
		}
		entries[name], data = e, rest[copy(e.hash[:], rest):]
	}
	t.folders[dir.hash] = entries
	return entries, nil
}

const maxNameLength = 255

func (t *Tree) lookup(path string) (*entry, error) {
	depth := strings.Count(path, "/") + 1
	if err := t.step(depth); err != nil {
		return nil, err
	}
	if depth > maxDepth {
		return nil, fmt.Errorf("it is more than %d folders deep", maxDepth)
	}
	e := t.root
	for name := range strings.SplitSeq(path, "/") {
		if name == "." {
			continue
		}
		entries, err := t.open(e)
		if err != nil {
			return nil, err
		}
		if e = entries[name]; e == nil {
			return nil, fs.ErrNotExist
		}
	}
	return e, nil
}

// Lstat describes a path, and follows no link.
func (t *Tree) Lstat(path string) (fs.FileInfo, error) {
	e, err := t.lookup(path)
	if err != nil {
		return nil, err
	}
	return e, nil
}

// listingSteps is what one entry of a listing costs, beside one name in a lookup.
const listingSteps = 10

// ReadDir lists a folder, in no order.
func (t *Tree) ReadDir(dir string) ([]fs.FileInfo, error) {
	e, err := t.lookup(dir)
	if err != nil {
		return nil, err
	}
	entries, err := t.open(e)
	if err := cmp.Or(err, t.step(len(entries)*listingSteps)); err != nil {
		return nil, err
	}
	infos := make([]fs.FileInfo, 0, len(entries))
	for _, e := range entries {
		infos = append(infos, e)
	}
	return infos, nil
}

// ReadFile returns a file's data or a link's target, which the caller must not change.
func (t *Tree) ReadFile(path string) ([]byte, error) {
	e, err := t.lookup(path)
	if err != nil {
		return nil, err
	}
	data, err := t.object(e.hash, plumbing.BlobObject)
	if len(data) < maxLFSPointer && bytes.HasPrefix(data, []byte(lfsPointer)) {
		return nil, fmt.Errorf("%s is kept in Git LFS, which is not fetched; commit the file itself", path)
	}
	return data, err
}

const (
	lfsPointer    = "version https://git-lfs.github.com/spec/v1\noid sha256:"
	maxLFSPointer = 1024
)

func (e *entry) Name() string       { return e.name }
func (e *entry) IsDir() bool        { return e.Mode().IsDir() }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) Sys() any           { return nil }

func (e *entry) Mode() fs.FileMode {
	mode, err := e.mode.ToOSFileMode()
	if err != nil {
		return fs.ModeIrregular
	}
	return mode
}

func (e *entry) Size() int64 {
	if e.IsDir() {
		return 0
	}
	size, err := e.tree.objects.size(e.hash)
	if err != nil {
		_ = e.tree.fail(fmt.Errorf("the size of the file %s: %w", e.hash, err))
	}
	return size
}
