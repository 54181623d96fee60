package api

import "time"

// The limits of a Report. Lengths are in bytes.
const (
	MaxReportSize      = 768 << 10
	MaxReportedSkills  = 2500
	MaxReportedUngated = 200
	MaxReportedName    = 255
	MaxReportedText    = 1024
)

// ReportInterval is how often a running sync repeats a report that has not changed.
const ReportInterval = 5 * time.Minute

// Report is what one skills folder holds, in the words of its own machine. It
// replaces the sender's last report with the same machine, host and folder.
type Report struct {
	// Machine is random, and tells apart two machines of one name.
	Machine string `json:"machine,omitempty"`
	Host    string `json:"host"`
	Folder  string `json:"folder"`
	// Project is the scope of a project's folder.
	Project string `json:"project,omitempty"`
	Skills  []Held `json:"skills"`
	// Omitted counts the skills past the limit. Those that are no longer delivered
	// are the last to be left out.
	Omitted int `json:"omitted,omitempty"`
	// Ungated lists some of the UngatedCount things that an agent there loads
	// without an approval.
	Ungated      []UngatedItem `json:"ungated,omitempty"`
	UngatedCount int           `json:"ungated_count,omitempty"`
	// Problem is why sync left the folder out of date.
	Problem string `json:"problem,omitempty"`
	// CountsLoads says that a hook counts the loads from this folder.
	CountsLoads bool    `json:"counts_loads,omitempty"`
	Loads       []Loads `json:"loads,omitempty"`
	// Upgraded says that a client which does not report was the last to sync the folder.
	Upgraded bool `json:"upgraded,omitempty"`
}

// Held is a version that is in a folder.
type Held struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Edited says that the files differ from that version.
	Edited bool `json:"edited,omitempty"`
}

// UngatedItem is something that an agent loads without an approval.
type UngatedItem struct {
	// Kind is skill, command, subagent or plugin.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Program is what loads it, such as claude, if that is known.
	Program string `json:"program,omitempty"`
}

// Loads counts how often a skill has ever been loaded from one folder.
type Loads struct {
	Name  string    `json:"name"`
	Count uint32    `json:"count"`
	Last  time.Time `json:"last"`
}

// Reported names the row of the fleet that a report made or replaced.
type Reported struct {
	ID string `json:"id"`
	// SpreadSeconds asks for a random delay of up to this long before each later
	// report, so that a large fleet does not answer a revocation all at once.
	SpreadSeconds int `json:"spread_seconds"`
}
