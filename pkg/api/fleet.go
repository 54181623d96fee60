package api

import "time"

// MachineState is how far a machine's report can be relied on.
type MachineState string

// The states. A machine has the last that applies.
const (
	MachineCurrent MachineState = "current"
	MachineBehind  MachineState = "behind"
	// MachineFailing says that its sync reports a problem.
	MachineFailing MachineState = "failing"
	MachineSilent  MachineState = "silent"
	// MachineExpired keeps only the skills of a report that is too old.
	MachineExpired MachineState = "expired"
	// MachineNotReporting stands for all of an agent's machines that fetch skills
	// and send no report.
	MachineNotReporting MachineState = "not_reporting"
	// MachineLockedOut says that its token is revoked, so it can report no more.
	MachineLockedOut MachineState = "token_revoked"
	// MachinePaused says that it cannot report until its person has their rights again.
	MachinePaused MachineState = "token_paused"
)

// HoldingState is how a version on a machine stands with the gate.
type HoldingState string

// The states of a holding.
const (
	HoldingCurrent  HoldingState = "current"
	HoldingEdited   HoldingState = "edited"
	HoldingOutdated HoldingState = "outdated"
	// HoldingWithdrawn is a skill that the agent does not receive.
	HoldingWithdrawn HoldingState = "withdrawn"
	HoldingRevoked   HoldingState = "revoked"
)

// Doubt is why a machine has yet to confirm a revocation.
type Doubt string

// The doubts.
const (
	// DoubtHolds is a machine whose last report has a version that must go.
	DoubtHolds Doubt = "holds"
	// DoubtCopy is one that has an ungated skill of the same name.
	DoubtCopy Doubt = "ungated_copy"
	// DoubtNoReport is one that could have had it, and has not reported since.
	DoubtNoReport Doubt = "no_report"
)

// FleetFilter selects machines.
type FleetFilter string

// The filters. The empty one selects all.
const (
	FleetBehind FleetFilter = "behind"
	// FleetSilent selects every machine without a recent report.
	FleetSilent      FleetFilter = "silent"
	FleetUngated     FleetFilter = "ungated"
	FleetUnconfirmed FleetFilter = "unconfirmed"
)

// FleetQuery selects a page of the fleet.
type FleetQuery struct {
	// Skill selects the machines that hold it, lack it, or have yet to confirm its
	// revocation, and leaves out their other skills.
	Skill string
	// ID selects one machine, and Agent those of one agent.
	ID, Agent string
	// Search is a part of an agent's name, a host or a folder.
	Search string
	Only   FleetFilter
	// After is the Next of the page before.
	After string
	Limit int
}

// Fleet is a page of machines, in order of agent, host and folder.
type Fleet struct {
	Machines []Machine `json:"machines"`
	// Next is the after of the next page, if there is one.
	Next string `json:"next,omitempty"`
	// Counts covers every page, whatever the filter.
	Counts FleetCounts `json:"counts"`
	// Spread is set if a skill was named.
	Spread *Spread `json:"spread,omitempty"`
}

// FleetCounts says how many machines each filter selects.
type FleetCounts struct {
	All         int `json:"all"`
	Behind      int `json:"behind"`
	Silent      int `json:"silent"`
	Ungated     int `json:"ungated"`
	Unconfirmed int `json:"unconfirmed"`
}

// Machine is one skills folder on one host, synced with one agent's token.
type Machine struct {
	ID       string       `json:"id"`
	Agent    string       `json:"agent"`
	Host     string       `json:"host"`
	Folder   string       `json:"folder"`
	LastSeen time.Time    `json:"last_seen"`
	State    MachineState `json:"state"`
	// Behind says that it holds other than what its agent receives, whatever its state.
	Behind bool `json:"behind"`
	// Unconfirmed is set if it has yet to confirm the revocation of the skill named.
	Unconfirmed Doubt     `json:"unconfirmed,omitempty"`
	Skills      []Holding `json:"skills"`
	// Omitted counts the skills that its report had no room for.
	Omitted int `json:"omitted,omitempty"`
	// Missing names the skills that its agent receives and it lacks.
	Missing      []string      `json:"missing,omitempty"`
	Ungated      []UngatedItem `json:"ungated,omitempty"`
	UngatedCount int           `json:"ungated_count,omitempty"`
	Problem      string        `json:"problem,omitempty"`
	CountsLoads  bool          `json:"counts_loads"`
}

// Holding is a version on a machine.
type Holding struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Version is its number, or 0 if the log has no such version.
	Version  int          `json:"version,omitempty"`
	State    HoldingState `json:"state"`
	Loads    int          `json:"loads,omitempty"`
	LastLoad time.Time    `json:"last_load,omitzero"`
}

// Spread says where one skill is.
type Spread struct {
	Name string `json:"name"`
	// Versions counts the machines with each version, the newest first.
	Versions []VersionCount `json:"versions"`
	// Revoked is the time of the last revocation, unless that version is active again.
	Revoked time.Time `json:"revoked,omitzero"`
	// Confirmed counts the machines that could have had it, and have since reported
	// that they do not.
	Confirmed int `json:"confirmed"`
	// Unheard names some of the UnheardCount agents that a revoked skill was meant
	// for, and that have no machine in the fleet.
	Unheard      []string `json:"unheard,omitempty"`
	UnheardCount int      `json:"unheard_count,omitempty"`
	// Restored is when a restore lost the reports, if that was within a report's lifetime.
	// A machine that has not reported since is in no list.
	Restored time.Time `json:"restored,omitzero"`
}

// VersionCount is how many machines hold one version.
type VersionCount struct {
	Digest   string `json:"digest"`
	Version  int    `json:"version,omitempty"`
	Machines int    `json:"machines"`
}

// UseVerdict says whether anyone has used a skill in the last 30 days.
type UseVerdict string

// The verdicts.
const (
	Unused UseVerdict = "unused"
	// UseUnknown is for a skill with no known use, which is on no machine or on one
	// that does not count loads.
	UseUnknown UseVerdict = "unknown"
	Used       UseVerdict = "used"
)

// SkillUse is how much an active skill is used.
type SkillUse struct {
	Name    string     `json:"name"`
	Verdict UseVerdict `json:"verdict"`
	// Machines hold it or may, and Counting of them count loads.
	Machines int       `json:"machines"`
	Counting int       `json:"counting"`
	Loads    int       `json:"loads"`
	LastLoad time.Time `json:"last_load,omitzero"`
	LastRun  time.Time `json:"last_run,omitzero"`
}

// FleetUse lists the active skills: the unused first, then the unknown, each by name.
type FleetUse struct {
	Skills []SkillUse `json:"skills"`
}
