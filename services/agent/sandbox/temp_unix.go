//go:build unix

package sandbox

import (
	"os"

	"golang.org/x/sys/unix"
)

// lockDir marks a folder as in use, until unlock or the end of the process. Where
// the file system has no locks, removeIfAbandoned gets none either.
func lockDir(dir string) (unlock func()) {
	file, err := os.Open(dir)
	if err != nil {
		return func() {}
	}
	_ = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	return func() { file.Close() }
}

// removeIfAbandoned removes a folder of this user's that nobody has locked. An
// empty one stays, since its maker may be about to lock it.
func removeIfAbandoned(dir string) {
	file, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return
	}
	defer file.Close()
	var stat unix.Stat_t
	isOurs := unix.Fstat(int(file.Fd()), &stat) == nil && int(stat.Uid) == os.Geteuid()
	if isOurs && succeeded(file.Readdirnames(1)) && unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = RemoveAll(dir)
	}
}
