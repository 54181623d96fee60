package folder_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"time"

	"github.com/google/go-cmp/cmp"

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
	known     map[string]bool // digests
	token     string
	refused   string // a token
}

const home = ".skills.skillbus"

func newWorld(t testing.TB) *world {
	root, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{TB: t, root: root, skills: map[string]*skill.Bundle{}, delivered: map[string]string{}, known: map[string]bool{}, token: "first", changed: make(chan struct{})}
	w.must(err)
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, w.path("home"))
	}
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

// approve takes more files as pairs of path and text.
func (w *world) approve(name, body string, more ...string) string {
	bare := skill.BareName(name)
	files := []skill.File{
		{Path: "SKILL.md", Data: []byte(skillMD(bare, body))},
		{Path: "scripts/run.sh", Data: []byte("date\n"), Executable: true},
	}
	for pair := range slices.Chunk(more, 2) {
		files = append(files, skill.File{Path: pair[0], Data: []byte(pair[1])})
	}
	bundle, err := skill.NewBundle(files)
	w.must(err)
	return w.activate(name, bundle)
}

// approveDir approves what a folder holds.
func (w *world) approveDir(name, dir string) string {
	draft, err := folder.ReadDraft(w.path(dir))
	w.must(err)
	return w.activate(name, draft.Bundle)
}

func (w *world) activate(name string, bundle *skill.Bundle) string {
	digest := bundle.Digest()
	w.update(func() { w.skills[name], w.delivered[name], w.known[digest] = bundle, digest, true })
	return digest
}

func (w *world) TokenID() string { return w.token }

func (w *world) ShowRecent(_ context.Context, _, digest string) (api.Detail, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.known[digest] {
		return api.Detail{}, api.Refuse(api.NotFound, "no such version")
	}
	return api.Detail{}, nil
}

func (w *world) revoke(name string) { w.update(func() { w.skills[name] = nil }) }

func (w *world) ProjectDelivery(ctx context.Context, scope, last string) (api.Delivery, error) {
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
	if w.refused == w.token {
		return api.Delivery{}, api.Refuse(api.Unauthenticated, "the token is unknown")
	}
	d := api.Delivery{ETag: fmt.Sprint(w.revision)}
	for name, bundle := range w.skills {
		if scope != "" && !strings.HasPrefix(name, scope+"/") {
			continue
		}
		if bundle == nil {
			d.Withdrawn = append(d.Withdrawn, name)
		} else {
			d.Active = append(d.Active, api.Delivered{Name: name, Digest: w.delivered[name]})
		}
	}
	return d, ctx.Err()
}

func (w *world) Download(_ context.Context, name, digest string) (*skill.Bundle, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.downloads++; w.skills[name] == nil || w.skills[name].Digest() != digest {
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

func (w *world) append(rel, text string) {
	file, err := os.OpenFile(w.path(rel), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	w.must(err)
	_, err = file.WriteString(text)
	w.must(err, file.Close())
}

func (w *world) lacks(rels ...string) {
	w.Helper()
	for _, rel := range rels {
		if _, err := os.Lstat(w.path(rel)); err == nil {
			w.Fatalf("%s exists", rel)
		}
	}
}

func (w *world) gate() { w.must(folder.Gate(w.path("skills"), w.path("inbox"))) }

func (w *world) git(dir string, args ...string) string {
	w.Helper()
	cmd := exec.Command("git", append([]string{"-C", w.path(dir), "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("git %s: %v: %s", args, err, out)
	}
	return string(out)
}

func (w *world) commit(dir string) {
	w.git(dir, "init")
	w.git(dir, "add", ".")
	w.git(dir, "commit", "-m", dir)
}

// snapshot maps each file and link under rel to what it holds.
func (w *world) snapshot(rel string) map[string]string {
	files := map[string]string{}
	w.must(filepath.WalkDir(w.path(rel), func(path string, _ fs.DirEntry, err error) error {
		if target, notLink := os.Readlink(path); notLink == nil {
			files[path] = "link to " + target
		} else if data, notFile := os.ReadFile(path); notFile == nil {
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func (w *world) unchanged(rel string, before map[string]string) {
	w.Helper()
	if diff := cmp.Diff(before, w.snapshot(rel)); diff != "" {
		w.Fatalf("%s has changed:\n%s", rel, diff)
	}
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
