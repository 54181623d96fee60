package review

import (
	"path"
	"regexp"

	"github.com/skillbus/skillbus/events"
)

// A grant is for any machine, so a home is known by the places where systems put one.
var (
	homePattern = regexp.MustCompile(`(?i)^(/root|(/var)?/(home|Users)(/[^/]+)?)$`)
	keysPattern = regexp.MustCompile(`(?i)/\.(ssh|gnupg|aws|azure|kube|docker|password-store|netrc|git-credentials)(/|$)|` +
		`/(\.config(/gh|/gcloud)?|\.local(/share(/keyrings)?)?|Library(/Keychains)?)$`)
)

// WholeHomeWarning is what an owner is told before granting a home folder.
const WholeHomeWarning = "holds a whole home, with keys such as ~/.ssh"

// FolderWarning is what an owner is told before granting p, in words that follow its
// path. It is "" unless p is a folder that is known to hold keys.
func FolderWarning(p events.Permission) string {
	switch folder := path.Clean(p.Value); {
	case p.Kind != events.GrantRead && p.Kind != events.GrantWrite:
	case homePattern.MatchString(folder):
		return WholeHomeWarning
	case keysPattern.MatchString(folder):
		return "holds keys or sign-ins"
	}
	return ""
}

// Warning is the entry's [FolderWarning].
func (e GrantEntry) Warning() string { return FolderWarning(e.Permission) }
