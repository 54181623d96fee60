package inbox_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/inbox"
)

// world is a scratch folder, as the working one, and a server that refuses any
// skill that says "forbidden".
type world struct {
	testing.TB
	outcomes chan inbox.Outcome
	down     atomic.Pointer[error]
}

func newWorld(t testing.TB) *world {
	t.Chdir(t.TempDir())
	return &world{TB: t, outcomes: make(chan inbox.Outcome, 2000)}
}

func (w *world) Submit(_ context.Context, b *skill.Bundle, o api.SubmitOptions) (api.Receipt, error) {
	if err := w.down.Load(); err != nil {
		return api.Receipt{}, *err
	}
	if file, _ := b.SkillFile(); !o.Watcher || strings.Contains(string(file.Data), "forbidden") {
		return api.Receipt{}, api.Refuse(api.Forbidden, "above your ceiling")
	}
	return api.Receipt{Summary: api.Summary{Digest: b.Digest()}}, nil
}

func (w *world) ProjectDelivery(ctx context.Context, _, _ string) (api.Delivery, error) {
	<-ctx.Done()
	return api.Delivery{}, ctx.Err()
}

func (w *world) must(errs ...error) {
	w.Helper()
	if err := errors.Join(errs...); err != nil {
		w.Fatal(err)
	}
}

// write saves by renaming, so that no pause in the test shows the watcher an empty file.
func (w *world) write(path, text string) {
	w.must(os.WriteFile("unsaved", []byte(text), 0o644), os.MkdirAll(filepath.Dir(path), 0o755), os.Rename("unsaved", path))
}

func (w *world) draft(dir, name, body string) {
	w.write(dir+"/SKILL.md", fmt.Sprintf("---\nname: %s\ndescription: Does a thing.\n---\n%s", name, body))
}

func (w *world) watch(settle time.Duration, paths ...string) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	ended := make(chan error)
	go func() {
		ended <- inbox.Watch(ctx, w, paths, inbox.Options{Settle: settle, Report: func(o inbox.Outcome) { w.outcomes <- o }})
	}()
	return func() { cancel(); w.must(<-ended) }
}

// next wants the next outcome. An empty path is any.
func (w *world) next(kind inbox.Kind, path string) (o inbox.Outcome) {
	w.Helper()
	select {
	case o = <-w.outcomes:
	case <-time.After(30 * time.Second):
	}
	if o.Kind != kind || path != "" && filepath.ToSlash(o.Path) != path {
		w.Fatalf("got %+v, want %s %s", o, kind, path)
	}
	return o
}

func (w *world) notes(want int) {
	w.Helper()
	if notes, _ := filepath.Glob("in/*.md"); len(notes) != want {
		w.Fatalf("notes are %q, want %d", notes, want)
	}
}

const settle = 100 * time.Millisecond

func TestAFolderIsSubmittedWholeAndAgainWhenItChanges(t *testing.T) {
	w := newWorld(t)
	w.must(os.Mkdir("in", 0o755), os.Mkdir("more", 0o755))
	defer w.watch(3*time.Second, "in", "more")()
	w.draft("in/team/a", "a", "one")
	for n := range 200 {
		w.write(fmt.Sprintf("in/team/a/deep/%d/file", n), "x")
	}
	whole, err := skill.Read("in/team/a")
	w.must(err)
	if o := w.next(inbox.Taken, "in/team/a"); o.Receipt.Digest != whole.Digest() {
		t.Fatal("half a skill was submitted")
	}

	// Neither a local file nor saving the same bytes is a change.
	w.write("in/team/a/.env", "KEY=1")
	w.draft("in/team/a", "a", "one")
	w.draft("more/b", "b", "one")
	w.next(inbox.Taken, "more/b")
	w.write("in/team/a/deep/7/file", "y")
	w.next(inbox.Taken, "in/team/a")
	if entries, _ := os.ReadDir("in/team"); len(entries) != 1 {
		t.Errorf("a draft that was taken left %v", entries)
	}
}

func TestARefusalStandsBesideTheFolderUntilItIsFixed(t *testing.T) {
	w := newWorld(t)
	w.write("in/a/SKILL.md.txt", "text")
	defer w.watch(settle, "in")()
	refused := func(why string) {
		t.Helper()
		if note, _ := os.ReadFile(w.next(inbox.Refused, "in/a").Note); !strings.Contains(string(note), why) {
			t.Fatalf("the note says %q, want %q", note, why)
		}
		w.notes(1)
	}
	refused("rename it")
	w.must(os.Rename("in/a/SKILL.md.txt", "in/a/SKILL.md"))
	refused("frontmatter")
	w.draft("in/a", "a", "forbidden")
	refused("above your ceiling")
	w.draft("in/a", "a", "fine")
	w.next(inbox.Taken, "in/a")
	w.notes(0)

	w.write("in/a.REFUSED.md", "someone else's")
	w.draft("in/a", "a", "forbidden")
	w.next(inbox.Refused, "in/a")
	if text, _ := os.ReadFile("in/a.REFUSED.md"); string(text) != "someone else's" {
		t.Error("another's file was overwritten")
	}
}

func TestTheLaterOfTwoFoldersHoldsTheName(t *testing.T) {
	w := newWorld(t)
	w.draft("in/a", "same", "one")
	w.draft("in/b", "same", "two")
	w.must(os.Chtimes("in/a/SKILL.md", time.Time{}, time.Unix(1, 0)), os.Chtimes("in/b/SKILL.md", time.Time{}, time.Unix(2, 0)))
	defer w.watch(settle, "in")()
	w.next(inbox.Refused, "in/a")
	w.next(inbox.Taken, "in/b")
	w.draft("in/a", "same", "three")
	w.next(inbox.Refused, "in/b")
	w.next(inbox.Taken, "in/a")
	w.must(os.RemoveAll("in/b"))
	w.draft("in/c", "c", "one")
	w.next(inbox.Taken, "in/c")
	w.notes(0)
}

func TestDraftsWaitForAServerThatIsAway(t *testing.T) {
	w := newWorld(t)
	w.down.Store(new(errors.New("connection refused")))
	for n := range 50 {
		w.draft(fmt.Sprint("in/s", n), fmt.Sprint("s", n), "one")
	}
	stop := w.watch(settle, "in")
	w.next(inbox.Unreachable, "")
	w.notes(0)
	w.down.Store(nil)
	taken := map[string]bool{}
	for range 50 {
		taken[w.next(inbox.Taken, "").Path] = true
	}
	if stop(); len(taken) != 50 {
		t.Errorf("%d of 50 were taken", len(taken))
	}

	w.down.Store(new(api.Refuse(api.Unauthenticated, "the token was revoked")))
	if err := inbox.Watch(t.Context(), w, []string{"in"}, inbox.Options{Settle: settle}); api.CodeOf(err) != api.Unauthenticated {
		t.Errorf("a refused token gave %v", err)
	}
}

func BenchmarkStart1000(b *testing.B) {
	w := newWorld(b)
	for n := range 1000 {
		w.draft(fmt.Sprint("in/s", n), fmt.Sprint("s", n), strings.Repeat("text ", 3600))
	}
	for b.Loop() {
		stop := w.watch(time.Millisecond, "in")
		for range 1000 {
			w.next(inbox.Taken, "")
		}
		stop()
	}
}
