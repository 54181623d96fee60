package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	// silentAfter lets a machine miss two reports.
	silentAfter = 3 * api.ReportInterval
	// reportLifetime is also how recent a skill's use must be.
	reportLifetime = 30 * 24 * time.Hour
)

// StoredReport is a report with its sender, as it is stored.
type StoredReport struct {
	Agent     string `json:"agent"`
	Principal string `json:"principal"`
	// Unreported stands for the sender's machines of which nothing is known.
	Unreported bool `json:"unreported,omitempty"`
	api.Report
}

// ID depends on the principal, so nobody can replace another's report.
func (stored StoredReport) ID() string {
	return fmt.Sprintf("%.10x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{stored.Principal, stored.Machine, stored.Host, stored.Folder})))
}

// Unreported is the placeholder for a machine of by's that sends no report.
func Unreported(by Principal) StoredReport {
	return StoredReport{Agent: by.Name, Principal: by.ID, Unreported: true}
}

// CheckReport validates a report, and puts its lists in order. It reads no state: whoever
// may fetch a delivery may report, and a report may name any skill.
func CheckReport(by Principal, r api.Report) (StoredReport, error) {
	if len(r.Skills) > api.MaxReportedSkills || len(r.Loads) > len(r.Skills) || len(r.Ungated) > api.MaxReportedUngated {
		return StoredReport{}, api.Refuse(api.OverLimit, "a report may list %d skills with their loads, and %d ungated items; only count the rest",
			api.MaxReportedSkills, api.MaxReportedUngated)
	}
	longestName := max(len(r.Machine), len(r.Host), len(r.Project))
	for _, item := range r.Ungated {
		longestName = max(longestName, len(item.Kind), len(item.Name), len(item.Program))
	}
	for _, loads := range r.Loads {
		longestName = max(longestName, len(loads.Name))
	}
	switch {
	case r.Host == "" || r.Folder == "":
		return StoredReport{}, api.Refuse(api.Invalid, "a report needs its host and its folder")
	case longestName > api.MaxReportedName || max(len(r.Folder), len(r.Problem)) > api.MaxReportedText:
		return StoredReport{}, api.Refuse(api.OverLimit, "a name in a report may have %d bytes, and its folder and problem %d; shorten them",
			api.MaxReportedName, api.MaxReportedText)
	}
	for _, held := range r.Skills {
		if name, err := skill.FoldFullName(held.Name); err != nil || name != held.Name || !isDigest(held.Digest) {
			return StoredReport{}, api.RefuseField(api.Invalid, "skills", "%.140q with %.80q is not a skill's full name and digest", held.Name, held.Digest)
		}
	}
	slices.SortFunc(r.Skills, func(a, b api.Held) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Digest, b.Digest))
	})
	r.Skills = slices.CompactFunc(r.Skills, func(a, b api.Held) bool { return a.Name == b.Name && a.Digest == b.Digest })
	slices.SortFunc(r.Loads, func(a, b api.Loads) int { return strings.Compare(a.Name, b.Name) })
	r.UngatedCount, r.Omitted, r.Upgraded = max(r.UngatedCount, len(r.Ungated)), max(r.Omitted, 0), false
	return StoredReport{Agent: by.Name, Principal: by.ID, Report: r}, nil
}

func isDigest(text string) bool {
	hex, ok := strings.CutPrefix(text, "sha256:")
	return ok && len(hex) == 2*sha256.Size && strings.Trim(hex, "0123456789abcdef") == ""
}

// Report is a machine's last StoredReport, as a gateway keeps it in memory. It is never changed.
type Report struct {
	ID   string
	Seen time.Time
	// stored has no Skills. They are in held, where a fleet shares each one.
	stored StoredReport
	held   []unique.Handle[api.Held]
}

// NewReport takes what CheckReport returned.
func NewReport(stored StoredReport, seen time.Time) *Report {
	r := &Report{ID: stored.ID(), Seen: seen, stored: stored, held: make([]unique.Handle[api.Held], len(stored.Skills))}
	for i, held := range stored.Skills {
		r.held[i] = unique.Make(held)
	}
	r.stored.Skills = nil
	return r
}

// Principal is the ID of the sender.
func (r *Report) Principal() string { return r.stored.Principal }

// IsUnreported reports whether r only stands for machines that send none.
func (r *Report) IsUnreported() bool { return r.stored.Unreported }

// Unreported is the placeholder that takes r's place if there is no room for r.
func (r *Report) Unreported() StoredReport {
	return Unreported(Principal{ID: r.stored.Principal, Name: r.stored.Agent})
}

// SeenAt returns r as repeated at a time.
func (r *Report) SeenAt(t time.Time) *Report {
	repeated := *r
	repeated.Seen = t
	return &repeated
}

// IsExpired reports whether r is too old to tell more than which skills were there.
func (r *Report) IsExpired(now time.Time) bool { return now.Sub(r.Seen) > reportLifetime }

// Remnant returns what is kept of an expired report, so that its machine never
// passes for one that has confirmed a revocation. It is false if nothing need be.
func (r *Report) Remnant() (StoredReport, bool) {
	stored := r.stored
	stored.Report = api.Report{Machine: stored.Machine, Host: stored.Host, Folder: stored.Folder, Project: stored.Project, Omitted: stored.Omitted}
	for _, held := range r.held {
		stored.Skills = append(stored.Skills, held.Value())
	}
	for _, item := range r.stored.Ungated {
		if isSkillItem(item) {
			stored.Ungated = append(stored.Ungated, item)
		}
	}
	if len(stored.Ungated) == len(r.stored.Ungated) {
		stored.UngatedCount = r.stored.UngatedCount // The rest may be skills too.
	}
	return stored, stored.Unreported || len(stored.Skills)+len(stored.Ungated) > 0
}

// holding returns the versions of one skill. There are two during an update.
func (r *Report) holding(name string) []unique.Handle[api.Held] {
	first, _ := slices.BinarySearchFunc(r.held, name, func(h unique.Handle[api.Held], name string) int {
		return strings.Compare(h.Value().Name, name)
	})
	end := first
	for end < len(r.held) && r.held[end].Value().Name == name {
		end++
	}
	return r.held[first:end]
}

func (r *Report) loadsOf(name string) api.Loads {
	i, found := slices.BinarySearchFunc(r.stored.Loads, name, func(l api.Loads, name string) int { return strings.Compare(l.Name, name) })
	if !found {
		return api.Loads{}
	}
	return r.stored.Loads[i]
}

// lastLoad allows for a machine whose clock is ahead.
func (r *Report) lastLoad(loads api.Loads) time.Time {
	if loads.Last.After(r.Seen) {
		return r.Seen
	}
	return loads.Last
}
