package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/skillbus/skillbus/services/agent/treewatch"
)

// homeName is the installer's folder when it must live inside the skills folder.
const homeName = ".skillbus"

// folder is a skills folder and the installer's home for it, on one file system.
type folder struct{ dir, home string }

// findFolder changes nothing, and the home that it names may not exist.
func findFolder(dir string) (folder, error) {
	dir, err := treewatch.RealPath(dir)
	if err != nil {
		return folder{}, err
	}
	inside, sibling := filepath.Join(dir, homeName), filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+homeName)
	// Making a folder inside must not be a way to lift the gate.
	if isFolder(inside) && !exists(filepath.Join(sibling, gateFile)) {
		return folder{dir, inside}, nil
	}
	return folder{dir, sibling}, nil
}

// openFolder puts the home inside dir if nothing can be renamed across its
// edge, as when dir is a mount point or its parent is read-only.
func openFolder(dir string) (folder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return folder{}, fmt.Errorf("cannot use %s as a skills folder: %w", dir, err)
	}
	f, err := findFolder(dir)
	if err != nil {
		return f, err
	}
	if !f.homeInside() && !f.canUseSibling() {
		f.home = filepath.Join(f.dir, homeName)
	}
	return f, nil
}

func (f folder) homeInside() bool { return filepath.Dir(f.home) == f.dir }

// canUseSibling tries a rename, since a bind mount looks like any other folder.
func (f folder) canUseSibling() bool {
	from := f.home
	if !isFolder(from) {
		from = filepath.Dir(from)
	}
	probe, err := os.MkdirTemp(from, homeName)
	if err != nil {
		return false
	}
	defer os.Remove(probe)
	moved := filepath.Join(f.dir, filepath.Base(probe))
	defer os.Remove(moved)
	return os.Rename(probe, moved) == nil
}

// lock waits until no other process is at work on the folder.
func (f folder) lock(ctx context.Context) (*flock.Flock, error) {
	if err := errors.Join(os.MkdirAll(f.dir, 0o755), makeOwn(f.home)); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(f.home, "lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", f.dir, err)
	}
	// The home may sit in a project's checkout, and holds .env files.
	if ignore := filepath.Join(f.home, ".gitignore"); !exists(ignore) {
		_ = os.WriteFile(ignore, []byte("*\n"), 0o644) // a courtesy
	}
	for _, own := range []string{f.work(), f.kept(""), f.aside()} {
		if err := makeOwn(own); err != nil {
			return nil, errors.Join(err, lock.Close())
		}
	}
	return lock, nil
}

// makeOwn makes sure that path is a folder, and no link to one.
func makeOwn(path string) error {
	if err := os.Mkdir(path, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if !isFolder(path) {
		return fmt.Errorf("%s is a file or a link, but skillbus needs a folder of its own there; move it away", path)
	}
	return nil
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }
func (f folder) work() string            { return filepath.Join(f.home, "work") }
func (f folder) aside() string           { return filepath.Join(f.home, "aside") }
func (f folder) kept(name string) string { return filepath.Join(f.home, "kept", name) }

// inboxPath creates an inbox and returns its real path.
func (f folder) inboxPath(inbox string) (string, error) {
	if err := os.MkdirAll(inbox, 0o755); err != nil {
		return "", err
	}
	inbox, err := treewatch.RealPath(inbox)
	if err == nil && (within(inbox, f.dir) || within(f.dir, inbox)) {
		err = fmt.Errorf("the inbox %s and the skills folder %s overlap, so drafts and approved skills would mix; choose two separate folders", inbox, f.dir)
	}
	return inbox, err
}

func within(path, dir string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// isFolder is false for a link to a folder.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// unused returns path, with a number added if it is taken.
func unused(path string) string {
	free := path
	for n := 2; exists(free); n++ {
		free = fmt.Sprintf("%s-%d", path, n)
	}
	return free
}
