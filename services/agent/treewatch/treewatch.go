// Package treewatch follows trees of skills, and says when each folder in them
// last changed. It looks inside no dependency folder or .git.
package treewatch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

const heartbeatInterval = 5 * time.Second

// Tree is a set of watched folders. It is safe for concurrent use.
type Tree struct {
	wake    chan error
	settle  time.Duration
	watcher *fsnotify.Watcher
	found   chan struct{} // a caller met a folder that no event has announced
	alive   chan struct{} // run is not stuck
	done    chan struct{}

	mu      sync.Mutex
	roots   map[string]bool // by real path, as are folders
	folders map[string]*folder
	moved   bool // a folder was renamed since the last wake
	err     error
}

type folder struct {
	changed  time.Time // of anything at or under it
	inSkill  bool
	children map[string]bool
}

// New watches the folders at and under each root. Like [skill.Find], it follows
// links outside skills. A folder has settled once it has been still for settle.
func New(settle time.Duration, roots ...string) (*Tree, error) {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch for changes: %w", err)
	}
	t := &Tree{
		wake: make(chan error, 1), alive: make(chan struct{}, 1), settle: settle, watcher: watcher,
		found: make(chan struct{}, 1), done: make(chan struct{}),
		roots: map[string]bool{}, folders: map[string]*folder{},
	}
	events := newQueue(watcher)
	for _, root := range roots {
		if err := errors.Join(t.addRoot(root), t.err); err != nil {
			watcher.Close()
			return nil, err
		}
	}
	go t.run(events)
	return t, nil
}

// Close ends the watch.
func (t *Tree) Close() {
	t.watcher.Close()
	<-t.done
}

// Wait returns once changes have had time to settle, ctx ends, or either of the
// caller's channels delivers. Its error says that the system can watch no more.
// Meanwhile it calls heartbeat every few seconds, unless the watch is stuck.
func (t *Tree) Wait(ctx context.Context, signal <-chan struct{}, timer <-chan time.Time, heartbeat func()) error {
	for {
		select {
		case <-t.alive:
			heartbeat()
			continue
		case err := <-t.wake:
			return err
		case <-ctx.Done():
		case <-signal:
		case <-timer:
		}
		return nil
	}
}

// Changed returns when anything at or under dir last changed, and whether it
// has settled since. If it has not, a wake will follow.
func (t *Tree) Changed(dir string) (at time.Time, settled bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var err error
	if t.folders[dir] == nil {
		dir, err = fspath.Real(dir)
	}
	f := t.folders[dir]
	if f == nil {
		// It has only just come or gone, or it is behind a link that was broken.
		if err == nil && t.addRoot(dir) == nil {
			t.touch(dir, time.Now())
		}
		notify(t.found)
		return time.Now(), false
	}
	return f.changed, time.Since(f.changed) >= t.settle
}

// Release stops watching dir and the folders under it, since Windows cannot rename
// a folder while one inside it is watched. If dir stays, Changed watches it again.
func (t *Tree) Release(dir string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.remove(dir)
}

func (t *Tree) run(events *queue) {
	defer close(t.done)
	heartbeat := time.NewTicker(heartbeatInterval)
	defer heartbeat.Stop()
	var last time.Time
	due := time.After(t.settle) // what was there at the start may be fresh
	for {
		select {
		case event, open := <-events.events:
			if !open {
				return
			}
			if !t.apply(event) {
				continue
			}
		case <-events.overflow:
			t.rescan()
		case <-heartbeat.C:
			notify(t.alive)
			continue
		case <-t.found:
		case <-due:
			due = nil
			if wait := t.settle - time.Since(last); wait > 0 {
				due = time.After(max(wait, t.settle/4))
			}
			t.signal()
			continue
		}
		if last = time.Now(); due == nil {
			due = time.After(t.settle)
		}
	}
}

// apply reports whether the event matters.
func (t *Tree) apply(event fsnotify.Event) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	path := filepath.Clean(event.Name)
	known, parent := t.folders[path] != nil, t.folders[filepath.Dir(path)]
	switch {
	case !t.roots[path] && parent == nil:
		return false
	case !t.roots[path] && skill.IsBytecodeFolder(filepath.Base(path)):
	case !t.roots[path] && skill.IsLocal(filepath.Base(path)):
		return !parent.inSkill // it changes no skill, but it may be one
	case known && event.Op == fsnotify.Write: // Windows says this of a folder whose entries changed
		return false
	case known || event.Has(fsnotify.Create):
		// Events may be late, so what is there now is what counts.
		t.moved = t.moved || event.Has(fsnotify.Rename)
		t.remove(path)
		if info, err := os.Lstat(path); err == nil {
			t.addEntry(path, info, time.Now())
		}
	}
	t.touch(filepath.Dir(path), time.Now())
	return true
}

// rescan reads every root again, after events were lost.
func (t *Tree) rescan() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for root := range t.roots {
		t.remove(root)
		t.add(root, time.Now())
	}
}

func (t *Tree) signal() {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A folder seen under its new name before it was forgotten under the old
	// one has lost its watch.
	if t.moved {
		for dir := range t.folders {
			t.watch(dir)
		}
		t.moved = false
	}
	select {
	case t.wake <- t.err:
	default:
	}
}
