package lifecycle

import (
	"slices"
	"unique"

	"github.com/skillbus/skillbus/events"
)

// RecordScan records a version's first scan, or one by other rules than its last,
// and then says which warnings are new. It leaves every decision standing. A scan
// that failed names no rules.
func (s *State) RecordScan(name string, scan events.SkillScanned) (events.Data, error) {
	v, inForce := s.skills[name].Version(scan.Digest), s.scans.rules
	switch {
	case v == nil || v.isErased():
		return nil, nil
	case scan.Rules == "" && !s.scans.outdated(v):
		return nil, nil
	case scan.Rules != "" && inForce != "" && scan.Rules != inForce:
		return nil, nil
	case v.Scan == "":
		return &scan, nil
	case scan.Rules != "" && scan.Rules == v.Rules:
		return nil, nil
	}
	scan.Rescan, scan.NewWarnings = true, v.newWarnings(scan.Findings)
	return &scan, nil
}

func (s *State) scanned(sk *Skill, e events.Event, scan *events.SkillScanned) error {
	v := sk.Version(scan.Digest)
	if v == nil {
		return errNoVersion
	}
	// Nearly every scan names the same rules, so they share one string.
	v.Scan, v.ScanPosition, v.Rules, v.Warnings = e.ID, e.Position, unique.Make(scan.Rules).Value(), warningsIn(scan.Findings)
	v.observed = observedIn(scan)
	sk.addHistory(e, v.Digest, EventSummary{Warnings: len(v.Warnings)})
	v.addOpinion()
	s.noteLeftToRule(sk, scan)
	return nil
}

func warningsIn(findings []events.Finding) (warnings []events.Warning) {
	for _, f := range findings {
		if f.IsWarning() {
			warnings = append(warnings, events.Warning{ID: f.ID, Rule: f.Rule, File: f.File, Line: f.Line})
		}
	}
	return warnings
}

// newWarnings lists the IDs of the warnings among findings that v does not have.
func (v *Version) newWarnings(findings []events.Finding) (ids []string) {
	known := v.WarningIDs()
	for _, f := range findings {
		if f.IsWarning() && !slices.Contains(known, f.ID) {
			ids = append(ids, f.ID)
		}
	}
	return ids
}
