package review

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// VersionOf finds one of a skill's versions by its full digest.
func VersionOf(d api.Detail, digest string) (api.Version, bool) {
	if i := slices.IndexFunc(d.Versions, func(v api.Version) bool { return v.Digest == digest }); i >= 0 {
		return d.Versions[i], true
	}
	return api.Version{}, false
}

// AcceptedBefore reports whether an owner accepted this warning, on the same
// text, in the version that is active.
func AcceptedBefore(d api.Detail, f events.Finding) bool {
	active, ok := d.Active()
	return ok && slices.Contains(active.Accepted, f.ID)
}

// IsNew reports whether the baseline of d's version lacked this finding.
func IsNew(d api.Detail, f events.Finding) bool {
	return d.News != nil && slices.Contains(d.News.Findings, f.ID)
}

// Checklist applies the author's checklist, given what d's scan saw.
func Checklist(b *skill.Bundle, d api.Detail) []skill.Check {
	_, folder := skill.SplitName(d.Name)
	return skill.Lint(b, folder, skill.Usage{Tools: d.Usage.Tools, Hosts: d.Usage.Hosts, Level: level(d.Usage.Level)})
}
