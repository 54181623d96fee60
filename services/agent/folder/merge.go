package folder

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/internal/merge"
)

// addEdit merges in an edit of start that was made at path. If that overrides an
// earlier edit, the file as it was goes aside. A start without a Path is a file
// that did not exist.
func (w *workingCopy) addEdit(edit skill.Edit, start skill.File, path string, overridden *asideFiles) error {
	current, found := readFile(w.dir, edit.Path)
	result, clean := edit.File, true
	switch {
	case !found:
	case edit.Removed:
		clean = bytes.Equal(current.Data, start.Data)
	case start.Path == "" && !isAppended(current, edit.File):
		result.Data, clean = edit.Data, bytes.Contains(edit.Data, current.Data)
	default:
		result.Data, clean = merge.Text(start.Data, current.Data, edit.Data)
		if edit.Executable == start.Executable {
			result.Executable = current.Executable
		}
	}
	if !clean {
		if err := overridden.addCopy(current); err != nil {
			return err
		}
	}
	if edit.Removed {
		return w.removeFile(edit.Path)
	}
	// Sharing the very file also catches what is still written through an open
	// descriptor.
	if isEqual(result, edit.File) && w.linkFile(path, edit.Path) == nil {
		return nil
	}
	return w.writeFile(result)
}

// isAppended guesses whether a new file's second edit adds to its first, rather
// than being another version of it.
func isAppended(first, second skill.File) bool {
	if !strings.EqualFold(filepath.Ext(first.Path), ".md") {
		return false
	}
	firstLine, _, _ := bytes.Cut(first.Data, []byte("\n"))
	return !bytes.HasPrefix(second.Data, firstLine) && !bytes.HasPrefix(second.Data, []byte("# "))
}

// catchUp merges in what has changed between the copy's base and version. On a
// conflict it changes nothing, and the review says that the draft undoes version.
func (w *workingCopy) catchUp(version *skill.Bundle) (ok bool, err error) {
	if w.Base == version.Digest() {
		return true, nil
	}
	if ok, err := w.merge(version); !ok || err != nil {
		return false, err
	}
	return true, w.setBase(w.Name, version)
}

// merge applies the changes from the copy's base to version, unless any conflicts.
func (w *workingCopy) merge(version *skill.Bundle) (ok bool, err error) {
	var writes []skill.File
	var removals []string
	for _, f := range version.WithoutLocalFiles().Files {
		old, had := w.base.File(f.Path)
		if had && isEqual(old, f) {
			continue
		}
		current, found := readFile(w.dir, f.Path)
		if found {
			var clean bool
			if f.Data, clean = merge.Text(old.Data, current.Data, f.Data); !clean || !had && !bytes.Equal(current.Data, f.Data) {
				return false, nil
			}
		}
		writes = append(writes, f)
	}
	for _, old := range w.base.Files {
		current, found := readFile(w.dir, old.Path)
		if _, kept := version.File(old.Path); kept || !found || version.IsLocal(old) {
			continue
		}
		if !bytes.Equal(current.Data, old.Data) {
			return false, nil
		}
		removals = append(removals, old.Path)
	}
	for _, file := range removals {
		if err := w.removeFile(file); err != nil {
			return false, err
		}
	}
	for _, f := range writes {
		if err := w.writeFile(f); err != nil {
			return false, err
		}
	}
	return true, nil
}
