package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/skillbus/skillbus/pkg/git"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// stateName names skillbus's own folder inside a skills folder or an inbox.
const stateName = ".skillbus"

// layout is a skills folder, by its real path, and the folder of its state.
type layout struct {
	dir, state string
	// committed says that git tracks something in the state folder. It may have come
	// with a clone, so it is neither read nor written.
	committed bool
}

// findLayout changes nothing, and the state folder that it names may not exist.
func findLayout(dir string) (layout, error) {
	dir, err := fspath.Real(dir)
	if err != nil {
		return layout{}, err
	}
	inside := layout{dir: dir, state: filepath.Join(dir, stateName)}
	sibling := layout{dir: dir, state: filepath.Join(filepath.Dir(dir), "."+filepath.Base(dir)+stateName)}
	sibling.committed = isCommitted(sibling.state)
	// Making a folder inside must not be a way to lift the gate.
	if isFolder(inside.state) && !sibling.inUse() {
		inside.committed = isCommitted(inside.state)
		return inside, nil
	}
	return sibling, nil
}

// isCommitted reports whether a checkout has brought this state folder. One that
// skillbus made is no link, and has git ignore all that is in it.
func isCommitted(state string) bool {
	if _, inCheckout := git.Find(filepath.Dir(state)); !inCheckout || !fspath.Exists(state) {
		return false
	}
	tracked, _ := git.Tracked(state) // findState reports a git that fails
	return len(tracked) > 0 || isLink(state)
}

// createLayout puts the state inside dir if nothing can be renamed across its
// edge, as when dir is a mount point or its parent is read-only.
func createLayout(dir string) (layout, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return layout{}, fmt.Errorf("cannot use %s as a skills folder: %w", dir, err)
	}
	l, err := findLayout(dir)
	if l.committed {
		return l, fmt.Errorf("git tracks %s, which must be this machine's own state; remove it with git rm -r, and try again", l.state)
	}
	if err == nil && !l.inUse() && !l.stateIsInside() && !l.canUseSibling() {
		l.state = filepath.Join(l.dir, stateName)
	}
	return l, err
}

func (l layout) inUse() bool {
	return !l.committed && (fspath.Exists(l.recordFile()) || fspath.Exists(l.gateFile()))
}

func (l layout) stateIsInside() bool { return filepath.Dir(l.state) == l.dir }

// canUseSibling tries a rename, since a bind mount looks like any other folder.
func (l layout) canUseSibling() bool {
	from := l.state
	if !isFolder(from) {
		from = filepath.Dir(from)
	}
	probe, err := os.MkdirTemp(from, stateName)
	if err != nil {
		return false
	}
	defer os.Remove(probe)
	moved := filepath.Join(l.dir, filepath.Base(probe))
	defer os.Remove(moved)
	return os.Rename(probe, moved) == nil
}

// lock waits until no other process is at work on the folder.
func (l layout) lock(ctx context.Context) (*flock.Flock, error) {
	if err := os.MkdirAll(filepath.Dir(l.state), 0o700); err != nil {
		return nil, err
	}
	if err := makeStateFolder(l.state); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(l.state, "lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", l.dir, err)
	}
	for _, dir := range []string{l.workDir(), l.keptDir(""), l.asideDir(), l.versionsDir()} {
		// A full disk must not keep a revoked skill from being removed.
		if err := makeFolder(dir); err != nil && fspath.Exists(dir) {
			return nil, errors.Join(err, lock.Close())
		}
	}
	return lock, nil
}

// makeStateFolder makes a folder that git ignores, since it may be in a checkout.
func makeStateFolder(dir string) error {
	if err := makeFolder(dir); err != nil {
		return err
	}
	if ignore := filepath.Join(dir, ".gitignore"); !fspath.Exists(ignore) {
		_ = atomicfile.Write(ignore, []byte("*\n"), 0o644) // the next write reports a full disk
	}
	return nil
}

func (l layout) join(name string) string    { return filepath.Join(l.dir, name) }
func (l layout) recordFile() string         { return filepath.Join(l.state, "record.json") }
func (l layout) gateFile() string           { return filepath.Join(l.state, "gate.json") }
func (l layout) confirmedFile() string      { return filepath.Join(l.state, "confirmed") }
func (l layout) loadsDir() string           { return filepath.Join(l.state, "loads") }
func (l layout) workDir() string            { return filepath.Join(l.state, "work") }
func (l layout) asideDir() string           { return filepath.Join(l.state, "aside") }
func (l layout) versionsDir() string        { return filepath.Join(l.state, "versions") }
func (l layout) keptDir(name string) string { return filepath.Join(l.state, "kept", fileName(name)) }

// fileName turns a skill's full name into one file name.
func fileName(name string) string { return strings.ReplaceAll(name, "/", "+") }

// isName reports whether name is a skill's full name, and so safe in a path.
func isName(name string) bool {
	folded, err := skill.FoldFullName(name)
	return err == nil && folded == name
}

// resolveInbox creates the inbox of a skills folder and returns its real path.
func resolveInbox(dir, inbox string) (string, error) {
	if err := os.MkdirAll(inbox, 0o755); err != nil {
		return "", err
	}
	inbox, err := fspath.Real(inbox)
	if resolved, err := fspath.Real(dir); err == nil {
		dir = resolved
	}
	if err == nil && (fspath.Within(inbox, dir) || fspath.Within(dir, inbox)) {
		err = fmt.Errorf("the inbox %s and the skills folder %s overlap, so drafts and approved skills would mix; choose two separate folders", inbox, dir)
	}
	return inbox, err
}
