package inbox

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// A draft is a folder as it was when it last settled.
type draft struct {
	dir      string
	changed  time.Time // according to the watcher
	modified time.Time // the newest modification time of its files
	name     string
	digest   string
	err      error // why it cannot be submitted

	sent           bool   // the server has responded to this content
	blocked        bool   // it refused because another draft waits
	acceptedDigest string // the last digest that the server accepted
	refusal        string // the last refusal reported, so that it is not repeated
}

// refresh returns the settled folders, having read those that changed, and
// withdraws the refusals of those that have gone.
func (w *watcher) refresh() []*draft {
	dirs, problems := skill.Find(w.roots...)
	before := w.drafts
	w.drafts = map[string]*draft{}
	track := func(dir string) *draft {
		w.drafts[dir] = cmp.Or(before[dir], &draft{dir: dir})
		delete(before, dir)
		return w.drafts[dir]
	}
	var settled []*draft
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, dir := range dirs {
		d := track(dir)
		changed, still := w.changed(dir)
		if !still {
			continue
		}
		settled = append(settled, d)
		if !changed.Equal(d.changed) || d.digest == "" {
			d.changed = changed
			readers.Go(func() error { d.read(); return nil })
		}
	}
	_ = readers.Wait() // each failure is in its draft

	for _, problem := range problems {
		// A misnamed SKILL.md is refused beside its folder, which may yet
		// become a skill.
		dir := problem.Path
		if info, err := os.Lstat(dir); err == nil && info.Mode().IsRegular() && !slices.Contains(w.roots, filepath.Dir(dir)) {
			dir = filepath.Dir(dir)
		}
		if w.drafts[dir] == nil {
			d := track(dir)
			d.name, d.digest, d.err = "", "", problem
			settled = append(settled, d)
		}
	}
	for dir := range before {
		removeNote(dir)
	}
	return settled
}

// changed also covers the source of a skill that is linked file by file.
func (w *watcher) changed(dir string) (at time.Time, settled bool) {
	at, settled = w.tree.Changed(dir)
	if _, err := os.Readlink(filepath.Join(dir, skill.FileName)); err != nil {
		return at, settled
	}
	sourceAt, sourceSettled := w.tree.Changed(skill.SourceDir(dir))
	if sourceAt.After(at) {
		at = sourceAt
	}
	return at, settled && sourceSettled
}

func (d *draft) read() {
	d.name, d.digest, d.modified, d.sent = "", "", time.Time{}, false
	bundle, err := folder.ReadDraft(d.dir)
	if d.err = err; err != nil {
		return
	}
	manifest, err := bundle.Submittable()
	d.name, d.digest, d.err = skill.JoinName(bundle.Scope(), manifest.Name), bundle.Digest(), skill.In(d.dir, err)
	for _, file := range bundle.Files {
		if info, err := os.Stat(filepath.Join(d.dir, file.Path)); err == nil && info.ModTime().After(d.modified) {
			d.modified = info.ModTime()
		}
	}
}

// newestByName picks one folder for each name. The choice depends on the files
// alone, so it is the same after a restart.
func (w *watcher) newestByName() map[string]*draft {
	newest := map[string]*draft{}
	for _, d := range w.drafts {
		if h := newest[d.name]; d.err == nil && (h == nil || cmp.Or(d.modified.Compare(h.modified), cmp.Compare(h.dir, d.dir)) > 0) {
			newest[d.name] = d
		}
	}
	return newest
}
