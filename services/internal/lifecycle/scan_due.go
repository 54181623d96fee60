package lifecycle

import (
	"maps"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// scans knows the rules in force, and which skills they have yet to scan.
type scans struct {
	// rules is "" until a scanner has recorded any, which it did at position since.
	rules string
	since uint64
	// due counts, by skill, the pending and active versions that are outdated.
	due map[string]int
}

// ScanTask is a version to scan.
type ScanTask struct {
	Skill, Digest, Author string
	Archive               events.Archive
	// Position is where it was submitted.
	Position uint64
	// Rescan says that it has an earlier scan. If not, TraceParent is the draft's.
	Rescan      bool
	TraceParent string
}

// outdated reports whether the rules in force have yet to scan v. A scan that
// failed flags its version, and stands until the rules change.
func (c *scans) outdated(v *Version) bool {
	if v.Scan != "" && v.Rules == "" {
		return v.ScanPosition < c.since
	}
	return v.Scan == "" || c.rules != "" && v.Rules != c.rules
}

// liveVersions yields the versions that wait for an owner or are in use.
func (sk *Skill) liveVersions(yield func(*Version) bool) {
	if sk.Newest != nil && sk.Newest.Standing == api.Pending && !yield(sk.Newest) {
		return
	}
	if sk.Active != nil {
		yield(sk.Active)
	}
}

func (c *scans) recount(sk *Skill) {
	delete(c.due, sk.Name)
	for v := range sk.liveVersions {
		if c.outdated(v) {
			c.due[sk.Name]++
		}
	}
}

func (s *State) scannerConfigured(e events.Event, configured *events.ScannerConfigured) {
	s.scans = scans{rules: configured.Rules, since: e.Position, due: map[string]int{}}
	for _, sk := range s.skills {
		s.scans.recount(sk)
	}
}

// ConfigureScanner puts the rules with this digest in force.
func (s *State) ConfigureScanner(rules string) (events.Data, error) {
	if rules == s.scans.rules {
		return nil, nil
	}
	return &events.ScannerConfigured{Rules: rules}, nil
}

// ScannerRules is the digest of the rules in force.
func (s *State) ScannerRules() string { return s.scans.rules }

// AwaitingScans names the skills that have ScansDue, in order.
func (s *State) AwaitingScans() []string { return slices.Sorted(maps.Keys(s.scans.due)) }

// ScanBacklog counts the ScansDue of all skills.
func (s *State) ScanBacklog() (versions int) {
	for _, n := range s.scans.due {
		versions += n
	}
	return versions
}

// ScansDue returns a skill's pending and active versions that the rules in force
// have not scanned.
func (s *State) ScansDue(name string) (due []ScanTask) {
	if sk := s.skills[name]; sk != nil {
		for v := range sk.liveVersions {
			if s.scans.outdated(v) {
				due = append(due, sk.scanTask(v))
			}
		}
	}
	return due
}

// ToRescan returns the pending and active versions of a skill whose last scan
// was by other rules, or failed.
func (s *State) ToRescan(by Principal, name string) (tasks []ScanTask, err error) {
	sk, err := s.authorizedSkill(by, Rescan, name, "")
	if err != nil {
		return nil, err
	}
	for v := range sk.liveVersions {
		if v.Scan != "" && v.Rules != s.scans.rules {
			tasks = append(tasks, sk.scanTask(v))
		}
	}
	return tasks, nil
}

// ToScanForRollback returns the version that an owner is opening, if it is neither
// pending nor active, and needs a scan or a second opinion before it could be approved.
func (s *State) ToScanForRollback(by Principal, name, digest string) []ScanTask {
	sk, v, err := s.find(by, name, digest)
	if err != nil || v.isErased() || v.Standing == api.Pending || v == sk.Active || !s.scans.outdated(v) && !v.AwaitsOpinion {
		return nil
	}
	if s.Authorize(by, Rescan, Target{Skill: name, Digest: v.Digest}) != nil {
		return nil
	}
	return []ScanTask{sk.scanTask(v)}
}

func (sk *Skill) scanTask(v *Version) ScanTask {
	task := ScanTask{Skill: sk.Name, Digest: v.Digest, Author: v.Author, Archive: v.Archive, Position: v.submitted, Rescan: v.Scan != ""}
	if !task.Rescan {
		task.TraceParent = v.trace
	}
	return task
}
