package inbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// noteHeading tells a note from someone else's file of the same name.
const noteHeading = "# skillbus refused this draft\n"

func notePath(dir string) string {
	if base := filepath.Base(dir); base == "." || base == ".." {
		dir, _ = filepath.Abs(dir)
	}
	return dir + ".REFUSED.md"
}

// writeNote returns the note's path, or "" if it cannot be written. An inbox
// may be read-only, and the refusal is reported in any case.
func writeNote(dir string, why error) string {
	if _, err := os.Lstat(dir); err != nil {
		return ""
	}
	removeNote(dir)
	note, err := os.OpenFile(notePath(dir), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return ""
	}
	remedy := "Fix the skill and save it. It is then submitted again"
	if folder.IsBlocked(why) {
		remedy = "Your edits stay here. They are submitted when the other draft has been decided"
	}
	_, err = fmt.Fprintf(note, "%s\n    %s\n\n%s, and this file goes away once the draft is taken.\n",
		noteHeading, strings.ReplaceAll(skill.EscapeBlock(why.Error()), "\n", "\n    "), remedy)
	if errors.Join(err, note.Close()) != nil {
		return ""
	}
	return note.Name()
}

func removeNote(dir string) {
	path := notePath(dir)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	if text, _ := os.ReadFile(path); bytes.HasPrefix(text, []byte(noteHeading)) {
		_ = os.Remove(path) // as writeNote
	}
}
