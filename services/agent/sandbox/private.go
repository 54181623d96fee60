package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/skillbus/skillbus/services/agent/fspath"
)

// systemSecrets lists what only root may read among the system's settings. A command
// has no capabilities, but one that root starts is still the owner of those files.
// Programs and libraries are too many to search, and so are the depths of /opt.
var systemSecrets = sync.OnceValue(func() []string {
	if os.Geteuid() != 0 {
		return nil
	}
	const anyDepth = -1
	return slices.Concat(privateIn("/etc", anyDepth), privateIn("/usr/local/etc", anyDepth), privateIn("/opt", 3))
})

// privateIn lists the files in dir that not every user may read, and the folders
// that not every user may enter.
func privateIn(dir string, depth int) (paths []string) {
	entries, _ := os.ReadDir(dir) // What cannot be listed here cannot be by the command either.
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		switch info, err := entry.Info(); {
		case err != nil:
		case info.IsDir() && info.Mode()&0o001 == 0, info.Mode().IsRegular() && info.Mode()&0o004 == 0:
			paths = append(paths, path)
		case info.IsDir() && depth != 1:
			paths = append(paths, privateIn(path, depth-1)...)
		}
	}
	return paths
}

// hide takes a file or folder out of what is visible so far.
func (v view) hide(path string) {
	path = fspath.Resolve(path)
	maps.DeleteFunc(v.writable, func(visible string, _ bool) bool { return Within(visible, path) })
	// Covering a path costs a mount, which an empty file is not worth.
	info, err := os.Lstat(path)
	if err == nil && (info.IsDir() || info.Size() > 0) && withinAny(path, v.paths()) {
		v.hidden[path] = info.Mode().Type()
	}
}
