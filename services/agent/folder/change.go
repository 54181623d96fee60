package folder

import "fmt"

// Change is something that was done to a skills folder, or noticed there.
type Change struct {
	Kind    Kind
	Name    string // the skill, if known
	Digest  string // the version that was put in place
	Path    string // the folder concerned
	MovedTo string // where what was at Path, or its local files, can be found now
	Err     error
}

// Kind is the kind of a Change.
type Kind string

// The kinds of change. Watch reports a lasting state once.
const (
	Installed    Kind = "installed"
	Updated      Kind = "updated"
	Restored     Kind = "restored" // the approved version is back after an edit or deletion
	Removed      Kind = "removed"  // MovedTo holds its local files, if it had any
	MovedAside   Kind = "moved aside"
	MovedToInbox Kind = "moved to inbox"
	TakenOver    Kind = "taken over" // an original was approved, and is kept at MovedTo
	Renamed      Kind = "renamed"    // an undecided original made way, and stays live at MovedTo
	Ungated      Kind = "ungated"    // a skill that was left alone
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
	case MovedAside:
		return fmt.Sprintf("moved %s aside to %s", c.Path, c.MovedTo)
	case MovedToInbox:
		return fmt.Sprintf("moved %s to %s, where it becomes a draft; go on editing it there", c.Path, c.MovedTo)
	case TakenOver:
		return fmt.Sprintf("took over %s; the original is kept in %s", c.Name, c.MovedTo)
	case Renamed:
		return fmt.Sprintf("renamed %s to %s, to make way for %s", c.Path, c.MovedTo, c.Name)
	case Ungated:
		return fmt.Sprintf("ungated: %s is not an approved skill, and was left alone", c.Path)
	case Unreachable:
		return fmt.Sprintf("%v; the skills stay as they are until it answers", c.Err)
	case Reconnected:
		return "the server answers again"
	}
	return fmt.Sprintf("%s: %v", c.Path, c.Err)
}
