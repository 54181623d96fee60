package folder

import "path/filepath"

// Custody is how a skill came to be in a skills folder.
type Custody int

// The kinds of custody.
const (
	// Foreign is a skill that the installer leaves alone.
	Foreign Custody = iota
	// Original was in a folder when it was gated, and is not yet decided.
	Original
	// Gated was installed, or is in a gated folder where nothing else may stay.
	Gated
)

// CustodyOf says how the skill in dir came to be there. For an Original it also
// returns the name under which it was submitted, if it has one.
func CustodyOf(dir string) (custody Custody, name string) {
	f, err := findFolder(filepath.Dir(dir))
	if err != nil {
		return Foreign, ""
	}
	base, record := filepath.Base(dir), f.readRecord()
	if record.Skills[base].Digest != "" {
		return Gated, ""
	}
	g, err := f.readGate()
	if name, original := g.Originals[base]; original {
		return Original, name
	}
	if g.Inbox != "" || err != nil || record.Coming[base].Digest != "" {
		return Gated, ""
	}
	return Foreign, ""
}
