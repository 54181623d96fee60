package treewatch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

func (t *Tree) addRoot(path string) error {
	root, err := fspath.Real(path)
	if err != nil {
		return err
	}
	t.roots[root] = true
	t.watch(filepath.Dir(root)) // to see the root itself replaced
	t.add(root, time.Time{})
	return nil
}

func (t *Tree) addEntry(path string, info fs.FileInfo, changed time.Time) {
	parent := t.folders[filepath.Dir(path)]
	switch {
	case info.IsDir():
		t.add(path, changed)
	case !info.Mode().IsRegular() && parent != nil && !parent.inSkill:
		if target, err := os.Stat(path); err == nil && target.IsDir() {
			_ = t.addRoot(path) // it has gone again, and an event will say so
		}
	}
}

// add watches dir and what is under it, as changed no earlier than given.
func (t *Tree) add(dir string, changed time.Time) {
	if t.folders[dir] != nil {
		return
	}
	t.watch(dir)
	entries, _ := os.ReadDir(dir) // whoever reads the skill reports the error
	f := &folder{children: map[string]bool{}}
	f.inSkill = slices.ContainsFunc(entries, skill.IsSkillEntry)
	if parent := t.folders[filepath.Dir(dir)]; parent != nil {
		parent.children[dir] = true
		f.inSkill = f.inSkill || parent.inSkill
	}
	t.folders[dir] = f
	t.touch(dir, changed)
	for _, e := range entries {
		if skill.IsLocal(e.Name()) {
			continue
		}
		if info, err := e.Info(); err == nil {
			if info.ModTime().Before(time.Now()) {
				t.touch(dir, info.ModTime())
			}
			t.addEntry(filepath.Join(dir, e.Name()), info, changed)
		}
	}
}

func (t *Tree) watch(dir string) {
	if err := t.watcher.Add(dir); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EMFILE) {
		t.err = fmt.Errorf("cannot watch %s: the system's limit is reached; raise fs.inotify.max_user_watches on Linux or ulimit -n elsewhere, or watch fewer folders", dir)
	}
}

func (t *Tree) remove(dir string) {
	f := t.folders[dir]
	if f == nil {
		return
	}
	for child := range f.children {
		t.remove(child)
	}
	if parent := t.folders[filepath.Dir(dir)]; parent != nil {
		delete(parent.children, dir)
	}
	delete(t.folders, dir)
	_ = t.watcher.Remove(dir) // a deleted folder's watch has already gone
}

// touch marks dir and the folders above it.
func (t *Tree) touch(dir string, at time.Time) {
	for f := t.folders[dir]; f != nil && at.After(f.changed); f = t.folders[dir] {
		f.changed, dir = at, filepath.Dir(dir)
	}
}
