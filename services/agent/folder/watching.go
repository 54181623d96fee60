package folder

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/skillbus/skillbus/services/agent/fspath"
)

// watchLock is shared by every process that watches dir. It is not with the folder's
// state, which may move or not exist yet. It is nil if there is no place for it.
func watchLock(dir string) *flock.Flock {
	config, noConfig := os.UserConfigDir()
	dir, err := fspath.Real(dir)
	if noConfig != nil || err != nil {
		return nil
	}
	return flock.New(filepath.Join(config, "skillbus", "watching", hashOf([]byte(dir))))
}

// MarkWatched makes [IsWatched] true until release is called or the process ends.
func MarkWatched(dir string) (release func()) {
	lock := watchLock(dir)
	if lock == nil || os.MkdirAll(filepath.Dir(lock.Path()), 0o700) != nil || lock.RLock() != nil {
		return func() {}
	}
	return func() { _ = lock.Close() }
}

// IsWatched reports whether a process of this user is keeping dir up to date.
func IsWatched(dir string) bool {
	lock := watchLock(dir)
	if lock == nil || !fspath.Exists(lock.Path()) {
		return false
	}
	defer lock.Close()
	locked, err := lock.TryLock()
	return err == nil && !locked
}
