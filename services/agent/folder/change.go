package folder

import (
	"fmt"
	"strings"
)

// Change is something that was done to a skills folder, or noticed there.
type Change struct {
	Kind    Kind
	Name    string // the skill's full name, if known
	Digest  string // the version that was put in place
	Path    string // the folder concerned
	MovedTo string // where what was at Path, or a part of it, can be found now
	// Files names that part.
	Files []string
	Err   error
}

// Kind is the kind of a Change.
type Kind string

// The kinds of change. Watch reports a lasting state once.
const (
	Installed    Kind = "installed"
	Updated      Kind = "updated"
	Restored     Kind = "restored" // the approved version is back after an edit or deletion
	Removed      Kind = "removed"  // MovedTo holds its own files, if it had any
	Edited       Kind = "edited"   // the edits are in the working copy at MovedTo
	MovedAside   Kind = "moved aside"
	MovedToInbox Kind = "moved to inbox"
	PutBack      Kind = "put back"
	TakenOver    Kind = "taken over" // an original was approved, and a copy is at MovedTo
	Linked       Kind = "linked"     // a linked original was approved, and MovedTo is its working copy
	Renamed      Kind = "renamed"    // an undecided original made way, and stays live at MovedTo
	Preserved    Kind = "preserved"  // the server lacks a version, so a copy is at MovedTo
	Clash        Kind = "clash"      // another skill has the folder's name
	Ungated      Kind = "ungated"    // a skill that was left alone, or the many that Files names
	Unapproved   Kind = "unapproved" // a skill in a checkout is not its approved version
	Failed       Kind = "failed"
	Unreachable  Kind = "unreachable" // Watch is waiting for the server
	Reconnected  Kind = "reconnected"
)

// String is one plain sentence. Paths in it are not escaped for a terminal.
func (c Change) String() string {
	switch c.Kind {
	case Installed, Updated, Restored:
		return fmt.Sprintf("%s %s in %s", c.Kind, c.Name, c.Path)
	case Removed:
		if c.MovedTo != "" {
			return fmt.Sprintf("removed %s; its local files are kept in %s", c.Path, c.MovedTo)
		}
		return "removed " + c.Path
	case Edited:
		return fmt.Sprintf("added the edit of %s to the working copy of %s, %s; the installed copy stays as approved", c.fileList(), c.Name, c.MovedTo)
	case MovedAside:
		if len(c.Files) > 0 {
			return fmt.Sprintf("moved %s from %s aside to %s", c.fileList(), c.Path, c.MovedTo)
		}
		return fmt.Sprintf("moved %s aside to %s", c.Path, c.MovedTo)
	case MovedToInbox:
		return fmt.Sprintf("moved %s to %s until it is approved; go on editing it there", c.Path, c.MovedTo)
	case PutBack:
		return "put back " + c.Path
	case Linked:
		return fmt.Sprintf("took over %s; its working copy is %s", c.Name, c.MovedTo)
	case TakenOver:
		return fmt.Sprintf("took over %s; the original is kept in %s", c.Name, c.MovedTo)
	case Renamed:
		return fmt.Sprintf("renamed %s to %s, to make way for %s", c.Path, c.MovedTo, c.Name)
	case Preserved:
		return fmt.Sprintf("the server no longer offers the version of %s that was here; a copy is kept in %s", c.Name, c.MovedTo)
	case Clash:
		return fmt.Sprintf("name clash: %s is not installed, because %s is another's; rename one of them", c.Name, c.Path)
	case Ungated:
		if len(c.Files) > 0 {
			return fmt.Sprintf("ungated: %s in %s are not approved skills, and were left alone; "+
				"skillbus import submits them", c.fileList(), c.Path)
		}
		return fmt.Sprintf("ungated: %s is not an approved skill, and was left alone", c.Path)
	case Unapproved:
		if len(c.Files) > 0 {
			return fmt.Sprintf("unapproved: %s differs from the approved %s in %s; submit it with skillbus import", c.Path, c.Name, c.fileList())
		}
		return fmt.Sprintf("unapproved: %s has no approved version; submit it with skillbus import, unless it already waits for review", c.Path)
	case Unreachable:
		return fmt.Sprintf("%v; the skills stay as they are until it answers", c.Err)
	case Reconnected:
		return "the server answers again"
	}
	return fmt.Sprintf("%s: %v", c.Path, c.Err)
}

func (c Change) fileList() string {
	const shown = 3
	if more := len(c.Files) - shown; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(c.Files[:shown], ", "), more)
	}
	return strings.Join(c.Files, ", ")
}
