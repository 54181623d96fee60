package folder

import (
	"os"
	"path/filepath"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/internal/merge"
)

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
