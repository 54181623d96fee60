package review

import (
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// LastChange returns the latest line of history about d's version that is one of
// these events, or the zero Entry.
func LastChange(d api.Detail, names ...string) api.Entry {
	for _, entry := range slices.Backward(d.History) {
		if entry.Digest == d.Version.Digest && slices.Contains(names, entry.Event) {
			return entry
		}
	}
	return api.Entry{}
}

// RefusalLabel heads the reason that d's version was rejected or revoked, which
// stays with the same files when they are submitted again.
func RefusalLabel(d api.Detail) string {
	switch d.Version.Standing {
	case api.Revoked:
		return "Revoked"
	case api.TurnedDown:
		return "Rejected"
	}
	if LastChange(d, "SkillRejected", "SkillRevoked").Event == "SkillRevoked" {
		return "Revoked before"
	}
	return "Rejected before"
}

// ApprovalLabel names the act of approving d's version. To roll back is to return
// to an earlier version that was active until another took its place.
func ApprovalLabel(d api.Detail) string {
	v := d.Version
	active, _ := d.Active()
	switch {
	case !v.Rollback:
		return fmt.Sprint("Approve version ", v.Number)
	case LastChange(d, "SkillApproved").Event == "":
		return fmt.Sprintf("Approve version %d after all", v.Number)
	case v.Standing != api.Superseded || d.ActiveDigest != nil && active.Number < v.Number:
		return fmt.Sprintf("Approve version %d again", v.Number)
	}
	return fmt.Sprint("Roll back to version ", v.Number)
}

// Unlisted tells of the findings beyond those that a scan records, or returns "". The worst
// come first, so the rest can hold warnings only if the last one listed is a warning.
func Unlisted(d api.Detail) string {
	more := d.FindingCount - len(d.Findings)
	if more <= 0 {
		return ""
	}
	rest := "The others are no warnings."
	if HasUnlistedWarnings(d) {
		rest = fmt.Sprintf("The other %d may be warnings too, and approving lets them through unread.", more)
	}
	return fmt.Sprintf("Only the worst %d of %d findings are listed. %s Run skillbus scan on the folder to see all.", len(d.Findings), d.FindingCount, rest)
}

// HasUnlistedWarnings reports whether d's version may have more warnings than it lists.
func HasUnlistedWarnings(d api.Detail) bool {
	scanned := min(len(d.Findings), events.MaxFindings) // A second opinion's come on top.
	return d.FindingCount > len(d.Findings) && scanned > 0 && d.Findings[scanned-1].IsWarning()
}

// VersionOf finds one of a skill's versions by its full digest.
func VersionOf(d api.Detail, digest string) (api.Version, bool) {
	if i := slices.IndexFunc(d.Versions, func(v api.Version) bool { return v.Digest == digest }); i >= 0 {
		return d.Versions[i], true
	}
	return api.Version{}, false
}
