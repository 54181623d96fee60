package sandbox

import (
	"os"
	"path/filepath"
	"strings"
)

// tempPrefix starts the name of every folder from [TempDir]. The first release's
// folders have another, and must keep it, since it does not lock them.
const tempPrefix = "skillbus-job-"

// TempDir makes a temporary folder that a sandbox sees only if it is named in
// Needs or Dir, even if it may read the folder above. If the process is killed
// before it calls remove, the next call in any process removes the folder.
func TempDir() (dir string, remove func(), err error) {
	parent, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	for _, other := range tempDirsIn(parent) {
		removeIfAbandoned(other)
	}
	if dir, err = os.MkdirTemp(parent, tempPrefix); err != nil {
		return "", nil, err
	}
	unlock := lockDir(dir)
	return dir, func() {
		_ = RemoveAll(dir)
		unlock()
	}, nil
}

func tempDirsIn(parent string) (dirs []string) {
	folder, err := os.Open(parent)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0) // Unlike os.ReadDir, it does not sort a crowded /tmp.
	for _, name := range names {
		if strings.HasPrefix(name, tempPrefix) {
			dirs = append(dirs, filepath.Join(parent, name))
		}
	}
	return dirs
}

// RemoveAll removes what a command made, even if it took away the permission to.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
