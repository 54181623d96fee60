package folder_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// world is a scratch folder and a server that delivers from memory.
type world struct {
	testing.TB
	root string

	mu        sync.Mutex
	skills    map[string]*skill.Bundle // nil if withdrawn
	delivered map[string]string
	revision  int
	changed   chan struct{}
	down      bool
	downloads int
}

const home = ".skills.skillbus"

func newWorld(t testing.TB) *world {
	root, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{TB: t, root: root, skills: map[string]*skill.Bundle{}, delivered: map[string]string{}, changed: make(chan struct{})}
	w.must(err)
	return w
}

func skillMD(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Does a thing.\n---\n%s", name, body)
}

func (w *world) update(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
	w.revision++
	close(w.changed)
	w.changed = make(chan struct{})
}

func (w *world) approve(name, body string) string {
	bundle, err := skill.NewBundle([]skill.File{
		{Path: "SKILL.md", Data: []byte(skillMD(name, body))},
		{Path: "scripts/run.sh", Data: []byte("date\n"), Executable: true},
	})
	w.must(err)
	w.update(func() { w.skills[name], w.delivered[name] = bundle, bundle.Digest() })
	return bundle.Digest()
}

func (w *world) revoke(name string) { w.update(func() { w.skills[name] = nil }) }

func (w *world) Delivery(ctx context.Context, last string) (api.Delivery, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if changed := w.changed; last == fmt.Sprint(w.revision) {
		w.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		w.mu.Lock()
	}
	if w.down {
		return api.Delivery{}, errors.New("connection refused")
	}
	d := api.Delivery{ETag: fmt.Sprint(w.revision)}
	for name, bundle := range w.skills {
		if bundle == nil {
			d.Withdrawn = append(d.Withdrawn, name)
		} else {
			d.Active = append(d.Active, api.Delivered{Name: name, Digest: w.delivered[name]})
		}
	}
	return d, ctx.Err()
}

func (w *world) Download(_ context.Context, name, _ string) (*skill.Bundle, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.downloads++; w.skills[name] == nil {
		return nil, api.Refuse(api.NotFound, "not active")
	}
	return w.skills[name], nil
}

func (w *world) must(errs ...error) {
	w.Helper()
	if err := errors.Join(errs...); err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(rel string) string {
	if filepath.IsAbs(rel) {
		return rel
	}
	return filepath.Join(w.root, rel)
}

func (w *world) write(rel, text string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(rel)), 0o755), os.WriteFile(w.path(rel), []byte(text), 0o644))
}

func (w *world) link(rel, target string) {
	w.must(os.MkdirAll(filepath.Dir(w.path(rel)), 0o755), os.Symlink(target, w.path(rel)))
}

// holds wants the file at rel to end in text.
func (w *world) holds(rel, text string) {
	w.Helper()
	if data, err := os.ReadFile(w.path(rel)); err != nil || !strings.HasSuffix(string(data), text) {
		w.Fatalf("%s holds %q (%v), want %q", rel, data, err, text)
	}
}

// live wants an agent that searches the skills folder to find exactly these.
func (w *world) live(want ...string) {
	w.Helper()
	found, _ := skill.Find(w.path("skills"))
	for i := range found {
		found[i] = filepath.ToSlash(strings.TrimPrefix(found[i], w.path("skills")))[1:]
	}
	if slices.Sort(found); !slices.Equal(found, want) {
		w.Fatalf("live skills are %q, want %q", found, want)
	}
}

func (w *world) label(c folder.Change) string {
	rel, _ := filepath.Rel(w.path("skills"), c.Path)
	return strings.TrimSpace(fmt.Sprint(c.Kind, " ", filepath.ToSlash(rel)))
}

// sync wants exactly these changes, and returns where each moved something.
func (w *world) sync(want ...string) map[string]string {
	w.Helper()
	var got []string
	var changes []folder.Change
	movedTo := map[string]string{}
	_, err := folder.Sync(w.Context(), w, w.path("skills"), folder.Options{Settle: 5 * time.Millisecond, Report: func(c folder.Change) {
		got, changes, movedTo[w.label(c)] = append(got, w.label(c)), append(changes, c), c.MovedTo
	}})
	w.must(err)
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		w.Fatalf("got %q, want %q", changes, want)
	}
	if left, _ := os.ReadDir(w.path(home + "/work")); len(left) > 0 {
		w.Fatalf("work was left unfinished: %v", left)
	}
	return movedTo
}

// watch returns a function that waits for the next change, and wants it.
func (w *world) watch(o folder.Options) func(want string) folder.Change {
	changes, ended := make(chan folder.Change, 100), make(chan error, 1)
	o.Report = func(c folder.Change) { changes <- c }
	go func() { ended <- folder.Watch(w.Context(), w, w.path("skills"), o) }()
	w.Cleanup(func() { w.must(<-ended) })
	return func(want string) folder.Change {
		w.Helper()
		select {
		case c := <-changes:
			if !strings.HasPrefix(w.label(c), want) {
				w.Fatalf("got %q, want %q", c, want)
			}
			return c
		case <-time.After(30 * time.Second):
			w.Fatalf("no %q", want)
			panic("unreachable")
		}
	}
}
