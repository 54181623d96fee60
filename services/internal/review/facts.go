package review

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
)

// FactGroup is one kind of thing that the scanner saw a version do.
type FactGroup struct {
	Label string
	Uses  []Use
}

// Facts returns what d's version was seen to do, whatever its intent. Empty
// groups are left out.
func Facts(d api.Detail) []FactGroup {
	news, manifest := cmp.Or(d.News, &api.News{}), d.Version.Manifest
	// Only hosts can be declared, and a skill that declares nothing omits none.
	always := func([]string, string) bool { return true }
	coversHost := policy.CoversHost
	if DeclaresNothing(manifest) {
		coversHost = always
	}
	return slices.DeleteFunc([]FactGroup{
		{"Contacts", markUses(d.Usage.Hosts, manifest.Domains, news.HostsSeen, coversHost)},
		{"Sends to", markUses(d.Usage.Recipients, nil, news.RecipientsSeen, always)},
		{"Touches", markUses(d.Usage.PrivateData, nil, news.PrivateDataSeen, always)},
		{"Runs", markUses(d.Usage.OutsideCode, nil, news.OutsideCodeSeen, always)},
	}, func(g FactGroup) bool { return len(g.Uses) == 0 })
}

// Use is a tool or host that the scanner saw a version use.
type Use struct {
	events.Use
	// New says that the approved version was not seen to use it.
	Declared, New bool
}

// DeclaresNothing is true of most public skills, which were written for agents
// that enforce nothing. Confined, such a skill may use no tool and no host.
func DeclaresNothing(m events.Manifest) bool { return len(m.Tools)+len(m.Domains) == 0 }

// LevelSeen returns the level of the data that the scanner saw, if that is above
// the version's ceiling.
func LevelSeen(d api.Detail) string {
	if level(d.Usage.Level) > level(d.Version.Manifest.Ceiling) {
		return d.Usage.Level
	}
	return ""
}

func markUses(uses []events.Use, declared, added []string, covers func([]string, string) bool) (all []Use) {
	for _, use := range uses {
		all = append(all, Use{use, covers(declared, use.Name), slices.Contains(added, use.Name)})
	}
	return all
}

// level reads a level that the log holds. A scan that failed has none.
func level(name string) skill.Level {
	l, _ := skill.ParseLevel(name)
	return l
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
