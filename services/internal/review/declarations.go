package review

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Ask is a tool, domain or trigger that a version declares.
type Ask struct {
	Name string
	// New says that the approved version did not declare it, and Dropped that
	// only the approved version did.
	New, Dropped bool
}

// Use is a tool or host that the scanner saw a version use.
type Use struct {
	events.Use
	// New says that the approved version was not seen to use it.
	Declared, New bool
}

// Asks is what a version declares, beside what it was seen to use and what the
// approved version declared.
type Asks struct {
	Tools, Domains, Triggers []Ask
	ToolsSeen, HostsSeen     []Use
	// FormerCeiling is the approved version's, if this one's differs.
	FormerCeiling string
	// LevelSeen is the level of the data seen, if that is above the ceiling.
	LevelSeen string
}

// AsksOf compares d's version with its baseline. Where there is none, nothing
// is marked as new.
func AsksOf(d api.Detail) Asks {
	now, was := d.Version.Manifest, d.Version.Manifest
	if approved, ok := VersionOf(d, d.Baseline); ok {
		was = approved.Manifest
	}
	news := cmp.Or(d.News, &api.News{})
	asks := Asks{
		Tools: compare(was.Tools, now.Tools), Domains: compare(was.Domains, now.Domains), Triggers: compare(crons(was), crons(now)),
		ToolsSeen:     markUses(d.Usage.Tools, now.Tools, news.ToolsSeen, policy.CoversTool),
		HostsSeen:     markUses(d.Usage.Hosts, now.Domains, news.HostsSeen, policy.CoversHost),
		FormerCeiling: news.FormerCeiling,
	}
	if level(d.Usage.Level) > level(now.Ceiling) {
		asks.LevelSeen = d.Usage.Level
	}
	return asks
}

// DeclaresNothing is true of most public skills, which were written for agents
// that enforce nothing. Confined, such a skill may use no tool and no host.
func DeclaresNothing(m events.Manifest) bool { return len(m.Tools)+len(m.Domains) == 0 }

// InWords describes a trigger's expression.
func InWords(expression string) string {
	cron, err := schedule.Parse(expression)
	if err != nil {
		return expression
	}
	return cron.Describe()
}

func compare(was, now []string) (asks []Ask) {
	for _, name := range now {
		asks = append(asks, Ask{Name: name, New: !slices.Contains(was, name)})
	}
	for _, name := range was {
		if !slices.Contains(now, name) {
			asks = append(asks, Ask{Name: name, Dropped: true})
		}
	}
	return asks
}

func crons(m events.Manifest) (all []string) {
	for _, trigger := range m.Triggers {
		all = append(all, trigger.Cron)
	}
	return all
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
