package folder

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/internal/merge"
)

// collectEdits compares dir with the version that it began from, and adds its edits
// to the working copy. What cannot be added is left for the rewriter to move aside.
//
// If old is nil, it is unknown what dir began from, so nothing in it is an edit
// of an approved version.
func (p *pass) collectEdits(ctx context.Context, e *entry, dir string, old, partial, target *skill.Bundle) (*rewriter, error) {
	baseline := p.record.baseline(e, cmp.Or(old, partial, target))
	// Files are missing from a folder without a SKILL.md because it is being deleted.
	if baseline.Next = partial; partial == nil && (old == nil || !isSkill(dir)) {
		baseline.Next = baseline.Version
	}
	c, err := baseline.Compare(dir)
	if err != nil {
		return nil, err
	}
	e.Local = ignoredFiles(c)
	r := &rewriter{dir: dir, found: c, aside: &asideFiles{layout: p.layout, name: e.Name}, saved: maps.Clone(c.Same)}
	edits := slices.DeleteFunc(slices.Clone(c.Edits), func(edit skill.Edit) bool { return edit.Irregular })
	if len(edits) == 0 || old == nil || p.inbox() == "" {
		return r, nil
	}
	path := p.join(skill.BareName(e.Name))
	copyDir, err := p.addToWorkingCopy(ctx, e, dir, old, edits)
	if err != nil {
		p.noteError(e.Name, path, err)
		return r, nil
	}
	change := Change{Kind: Edited, Name: e.Name, Path: path, MovedTo: copyDir}
	for _, edit := range edits {
		r.saved[edit.Path] = edit.File
		change.Files = append(change.Files, edit.Path)
	}
	p.Report(change)
	return r, nil
}

func (p *pass) addToWorkingCopy(ctx context.Context, e *entry, dir string, old *skill.Bundle, edits []skill.Edit) (string, error) {
	w, err := p.openWorkingCopy(ctx, e.Name, old)
	if err != nil {
		return "", err
	}
	if !w.isLinked() {
		if _, err := w.catchUp(old); err != nil {
			return "", err
		}
	}
	for _, edit := range edits {
		w.include(edit.Path)
	}
	if err := w.save(); err != nil {
		return "", err
	}
	overridden := &asideFiles{layout: p.layout, name: e.Name}
	defer overridden.report(p.Report, w.dir)
	for _, edit := range edits {
		path := filepath.Join(dir, edit.Path)
		approved, _ := old.File(edit.Path)
		if err := w.addEdit(edit, e.startOf(edit, approved, path), path, overridden); err != nil {
			return "", err
		}
		e.noteSave(edit, path)
	}
	return w.dir, nil
}

// editorSave is a file as an editor last saved it.
type editorSave struct {
	Data []byte `json:"data"`
	// SwapTime is when the editor's swap file had last changed.
	SwapTime time.Time `json:"swap_time"`
}

// startOf returns the file that an edit began from. That is the approved one,
// unless an editor has gone on from its own last save without reloading.
func (e *entry) startOf(edit skill.Edit, approved skill.File, path string) skill.File {
	last, wasOpen := e.Open[edit.Path]
	editorActed := wasOpen && !swapTime(path).Equal(last.SwapTime)
	if editorActed && merge.Distance(last.Data, edit.Data) < merge.Distance(approved.Data, edit.Data) {
		approved.Path, approved.Data = edit.Path, last.Data
	}
	return approved
}

func (e *entry) noteSave(edit skill.Edit, path string) {
	delete(e.Open, edit.Path)
	if at := swapTime(path); !at.IsZero() && len(edit.Data) <= skill.MaxSkillFileSize {
		if e.Open == nil {
			e.Open = map[string]editorSave{}
		}
		e.Open[edit.Path] = editorSave{Data: edit.Data, SwapTime: at}
	}
}

// swapTime returns when an editor last touched its swap or lock file for path, or
// zero if there is none.
func swapTime(path string) time.Time {
	dir, name := filepath.Split(path)
	for _, swap := range []string{"." + name + ".swp", ".#" + name, "." + name + ".kate-swp"} {
		if info, err := os.Lstat(dir + swap); err == nil {
			return info.ModTime()
		}
	}
	return time.Time{}
}
