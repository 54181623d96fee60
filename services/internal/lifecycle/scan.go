package lifecycle

import (
	"fmt"
	"slices"
	"unique"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// RecordScan records the scan of a version that awaits one. A redelivered
// draft therefore appends nothing.
func (s *State) RecordScan(name string, scan events.SkillScanned) (events.Data, error) {
	if v := s.skills[name].Version(scan.Digest); v == nil || v.Scan != "" {
		return nil, nil
	}
	return &scan, nil
}

// ToRescan returns the pending and active versions of a skill that other rules
// than these last scanned.
func (s *State) ToRescan(by Principal, name, rules string) ([]Version, error) {
	sk, err := s.skill(by, Rescan, name, "")
	if err != nil {
		return nil, err
	}
	var outdated []Version
	for _, v := range sk.Versions {
		if (v.Standing == api.Pending || v.Standing == api.Active) && v.outdatedBy(rules) {
			outdated = append(outdated, *v)
		}
	}
	return outdated, nil
}

func (v *Version) outdatedBy(rules string) bool { return v.Scan != "" && v.Rules != rules }

// RecordRescan records a scan by other rules, and says which of its warnings
// are new. It leaves every decision standing.
func (s *State) RecordRescan(name string, scan events.SkillScanned) (events.Data, error) {
	v := s.skills[name].Version(scan.Digest)
	if v == nil || !v.outdatedBy(scan.Rules) {
		return nil, nil
	}
	scan.Rescan = true
	known := v.WarningIDs()
	for _, f := range scan.Findings {
		if f.IsWarning() && !slices.Contains(known, f.ID) {
			scan.NewWarnings = append(scan.NewWarnings, f.ID)
		}
	}
	return &scan, nil
}

func (sk *Skill) scanned(e events.Event, scan *events.SkillScanned) error {
	v := sk.Version(scan.Digest)
	if v == nil {
		return errNoVersion
	}
	// Nearly every scan names the same rules, so they share one string.
	v.Scan, v.ScanPosition, v.Rules, v.Warnings = e.ID, e.Position, unique.Make(scan.Rules).Value(), nil
	for _, f := range scan.Findings {
		if f.IsWarning() {
			v.Warnings = append(v.Warnings, events.Warning{ID: f.ID, Rule: f.Rule, File: f.File, Line: f.Line})
		}
	}
	v.observed = observedIn(scan)
	note := "no warnings"
	if len(v.Warnings) > 0 {
		note = fmt.Sprintf("warnings: %d", len(v.Warnings))
	}
	sk.note(e, "", v.Digest, note)
	return nil
}
