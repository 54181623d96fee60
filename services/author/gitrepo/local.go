package gitrepo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/storer"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// local is a repository on this machine, whose objects are read where they lie.
// Only commits count, and never the files of a checkout.
type local struct{ *filesystem.Storage }

func openLocal(dir string) (session, error) {
	gitDir := dir
	if dotGit := filepath.Join(dir, ".git"); len(existing(dotGit)) > 0 {
		gitDir = pointedTo(dotGit, "gitdir: ", dotGit)
	}
	if len(existing(filepath.Join(gitDir, "HEAD"))) == 0 {
		return nil, fmt.Errorf("the server finds no git repository at %s; give the repository's top folder, and any folder in it as the path", dir)
	}
	common := pointedTo(filepath.Join(gitDir, "commondir"), "", gitDir)
	files := dotgit.NewRepositoryFilesystem(osfs.New(gitDir), osfs.New(common))
	return local{filesystem.NewStorageWithOptions(files, cache.NewObjectLRU(cacheSize), filesystem.Options{
		KeepDescriptors: true, LargeObjectThreshold: maxObjectSize, AlternatesFS: osfs.New("/"),
	})}, nil
}

// pointedTo returns the folder that one of a worktree's files names, or else fallback.
func pointedTo(file, prefix, fallback string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		return fallback
	}
	dir := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(filepath.Dir(file), dir)
}

func (l local) refs() (refs, error) {
	iter, err := l.IterReferences()
	if err != nil {
		return nil, err
	}
	all := refs{}
	return all, iter.ForEach(func(ref *plumbing.Reference) error {
		resolved, err := storer.ResolveReference(l, ref.Name())
		if errors.Is(err, plumbing.ErrReferenceNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		found := target{resolved.Hash(), resolved.Hash()}
		if ref.Name().IsTag() {
			found.commit = l.peel(found.object)
		}
		all[ref.Name().String()] = found
		return nil
	})
}

// peel returns what an annotated tag names, and any other object as it is.
func (l local) peel(object plumbing.Hash) plumbing.Hash {
	for range maxDepth {
		tag, _ := l.read(object, plumbing.TagObject)
		named, ok := firstHash(tag, "object ")
		if !ok {
			break
		}
		object = named
	}
	return object
}

func (l local) fetch(plumbing.Hash) (objects, error) { return l, nil }

func (l local) size(hash plumbing.Hash) (int64, error) {
	size, err := l.EncodedObjectSize(hash)
	if !errors.Is(err, plumbing.ErrObjectNotFound) {
		return size, err
	}
	// Only this looks in the repositories that lend this one their objects.
	object, err := l.EncodedObject(plumbing.AnyObject, hash)
	if err != nil {
		return 0, err
	}
	return object.Size(), nil
}

func (l local) read(hash plumbing.Hash, kind plumbing.ObjectType) ([]byte, error) {
	size, err := l.size(hash)
	if err != nil {
		return nil, err
	}
	if err := checkObjectSize(uint64(size)); err != nil {
		return nil, err
	}
	object, err := l.EncodedObject(kind, hash)
	if err != nil {
		return nil, err
	}
	in, err := object.Reader()
	if err != nil {
		return nil, err
	}
	defer in.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(in, data)
	return data, err
}
