package lifecycle

import (
	"reflect"
	"slices"
	"unique"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// baseline returns the version to compare v with, or nil if all of v is new.
// What a baseline holds goes unmarked, so it must be something that an owner
// still stands behind: the active version or, for that one itself, the earlier
// version that it updated. A damaged log may have lost a revocation.
func (sk *Skill) baseline(v *Version) *Version {
	switch earlier := v.updated; {
	case sk.Damage != "" || v.isErased():
		return nil
	case v != sk.Active:
		return sk.Active
	case earlier != nil && earlier.Standing == api.Superseded:
		return earlier
	}
	return nil
}

// undoes returns the active version, if v waits and began from another.
func (sk *Skill) undoes(v *Version) *Version {
	if v.Standing != api.Pending || v.Base == "" || sk.Active == nil || sk.Active.Digest == v.Base {
		return nil
	}
	return sk.Active
}

// Baseline returns the digest to compare a version with, or "" if there is
// none that by may read.
func (s *State) Baseline(by Principal, name, digest string) string {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return ""
	}
	if base := sk.baseline(v); base != nil && sk.canReadFiles(by, base) {
		return base.Digest
	}
	return ""
}

// observed is as much of a scan as it takes to tell what a later one adds.
type observed struct {
	facts    []unique.Handle[fact]
	findings []string
	level    skill.Level
	unasked  string
	// partial says that a list reached its limit.
	partial bool
}

// fact is one use that a scan saw. Many versions have the same.
type fact struct {
	kind factKind
	name string
}

type factKind int

const (
	toolFact factKind = iota
	hostFact
	recipientFact
	privateDataFact
	outsideCodeFact
)

// nothingObserved is shared by the many versions in which a scan sees nothing.
var nothingObserved = &observed{}

func observedIn(scan *events.SkillScanned) *observed {
	usage := scan.Usage
	o := observed{level: levelOr(usage.Level, skill.Public), unasked: scan.Unasked, partial: scan.FindingCount > len(scan.Findings)}
	o.addFacts(toolFact, usage.Tools)
	o.addFacts(hostFact, usage.Hosts)
	o.addFacts(recipientFact, usage.Recipients)
	o.addFacts(privateDataFact, usage.PrivateData)
	o.addFacts(outsideCodeFact, usage.OutsideCode)
	for _, f := range scan.Findings {
		o.findings = append(o.findings, f.ID)
	}
	if reflect.ValueOf(o).IsZero() {
		return nothingObserved
	}
	return &o
}

func (o observed) withFindings(ids []string) *observed {
	o.findings = ids
	return &o
}

func (o *observed) addFacts(kind factKind, uses []events.Use) {
	for _, use := range uses {
		o.facts = append(o.facts, unique.Make(fact{kind, use.Name}))
	}
	o.partial = o.partial || len(uses) >= events.MaxUses
}

// factsBeyond names, by kind, the facts that o has and base lacks.
func (o *observed) factsBeyond(base *observed) map[factKind][]string {
	names := map[factKind][]string{}
	for _, fresh := range added(base.facts, o.facts) {
		f := fresh.Value()
		names[f.kind] = append(names[f.kind], f.name)
	}
	return names
}

// News returns what v has beyond its baseline. It is nil if that is nothing,
// or if there is no baseline.
func (sk *Skill) News(v *Version) *api.News {
	base := sk.baseline(v)
	if base == nil {
		return nil
	}
	was, now := base.Manifest, v.Manifest
	seen := v.observed.factsBeyond(base.observed)
	news := api.News{
		Tools: added(was.Tools, now.Tools), Domains: added(was.Domains, now.Domains),
		ToolsSeen: seen[toolFact], HostsSeen: seen[hostFact], RecipientsSeen: seen[recipientFact],
		PrivateDataSeen: seen[privateDataFact], OutsideCodeSeen: seen[outsideCodeFact],
		Findings: added(base.observed.findings, v.observed.findings), Partial: v.observed.partial,
		Unasked: v.changesUnasked(base),
	}
	for _, trigger := range added(was.Triggers, now.Triggers) {
		news.Triggers = append(news.Triggers, skill.Trigger(trigger).String())
	}
	if v.Level != base.Level {
		news.Ceiling, news.FormerCeiling = now.Ceiling, was.Ceiling
	}
	if v.observed.level > base.observed.level {
		news.LevelSeen = v.observed.level.String()
	}
	if reflect.ValueOf(news).IsZero() {
		return nil
	}
	return &news
}

// changesUnasked is false unless the same rules have scanned both.
func (v *Version) changesUnasked(base *Version) bool {
	return v.Scan != "" && v.Rules == base.Rules && v.observed.unasked != base.observed.unasked
}

// added returns the entries of now that were not there before.
func added[T comparable](was, now []T) (fresh []T) {
	for _, each := range now {
		if !slices.Contains(was, each) {
			fresh = append(fresh, each)
		}
	}
	return fresh
}
