// Package report tells the server what a skills folder holds, what is ungated on its
// machine, and how often each skill was loaded. It sends names, digests and counts,
// and never a prompt or a file.
package report

import (
	"cmp"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/agent/doctor"
	"github.com/skillbus/skillbus/services/agent/folder"
)

// Build describes a folder within the limits of a report.
func Build(m doctor.Machine, h folder.Holdings) api.Report {
	host, _ := os.Hostname() // the machine's id still tells it apart
	ungated := m.Ungated(h.Dir)
	r := api.Report{
		Machine: machineID(), Host: cut(cmp.Or(host, "unknown"), api.MaxReportedName), Folder: cut(h.Dir, api.MaxReportedText),
		Project: h.Scope, Skills: append([]api.Held{}, h.Skills[:min(len(h.Skills), api.MaxReportedSkills)]...),
		UngatedCount: len(ungated), CountsLoads: m.HasHook(h.Dir), Upgraded: h.Upgraded,
	}
	r.Omitted = len(h.Skills) - len(r.Skills)
	r.Loads = h.Loads[:min(len(h.Loads), len(r.Skills))]
	if h.Err != nil {
		r.Problem = cut(h.Err.Error(), api.MaxReportedText)
	}
	// One of the skills may be a copy of something revoked, so they go first.
	ofSkills := func(item doctor.Item) int { return slices.Index([]doctor.Kind{doctor.Plugin, doctor.Skill}, item.Kind) }
	slices.SortStableFunc(ungated, func(a, b doctor.Item) int { return ofSkills(b) - ofSkills(a) })
	for _, item := range ungated[:min(len(ungated), api.MaxReportedUngated)] {
		r.Ungated = append(r.Ungated, api.UngatedItem{Kind: string(item.Kind), Name: cut(item.Name, api.MaxReportedName), Program: item.Agent})
	}
	return r
}

func cut(text string, bytes int) string {
	text = strings.ToValidUTF8(text, "?")
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

// machineID is random, and lasts. It is "" where it cannot be kept.
func machineID() string {
	config, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	path := filepath.Join(config, "skillbus", "machine")
	id, err := os.ReadFile(path)
	if err != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		// A link fails if another sync was first, and both then read the same.
		fresh := path + "." + rand.Text()
		if os.WriteFile(fresh, []byte(rand.Text()), 0o600) == nil {
			_ = os.Link(fresh, path)
		}
		_ = os.Remove(fresh)
		id, _ = os.ReadFile(path)
	}
	return cut(string(id), api.MaxReportedName)
}
