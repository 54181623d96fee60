package events

// SkillCreated says that a draft was stored and is the skill's newest version.
type SkillCreated struct {
	Digest string `json:"digest" erase:"keep"`
	// Author is the token that submitted the draft, or source:SCOPE.
	Author string `json:"author" erase:"keep"`
	// Agent is whom the skill belongs to.
	Agent    string   `json:"agent" erase:"keep"`
	Manifest Manifest `json:"manifest"`
	Archive  Archive  `json:"archive" erase:"keep"`
	Files    int      `json:"files"`
	// Base is the digest of the version that the draft began from, if any.
	Base string `json:"base,omitempty" erase:"keep"`
	// Project, in a skill's first event, says that its files lie in a project's
	// checkout. They are checked there, and delivered to no other folder.
	Project bool `json:"project,omitempty"`
	// Origin is set if a source made the draft. A SourceAdded has then come before,
	// at which a reader that would misread this event stops.
	Origin *Origin `json:"origin,omitempty" erase:"keep"`
}

// Manifest is what a version's frontmatter declares.
type Manifest struct {
	Description string    `json:"description" erase:"drop"`
	Ceiling     string    `json:"classification_ceiling" erase:"keep"`
	Tools       []string  `json:"requires_tools" erase:"drop"`
	Domains     []string  `json:"network_domains" erase:"drop"`
	Triggers    []Trigger `json:"triggers" erase:"drop"`
	Version     string    `json:"version,omitempty" erase:"drop"`
	Category    string    `json:"category,omitempty" erase:"drop"`
	Tags        []string  `json:"tags,omitempty" erase:"drop"`
}

// Trigger is one schedule on which a skill runs.
type Trigger struct {
	Cron string `json:"cron"`
	// Timezone is the IANA zone that it asks for in place of the server's. Only
	// a grant puts that in force.
	Timezone string `json:"timezone,omitempty"`
}

// Archive names bytes that are stored beside the log.
type Archive struct {
	ID   string `json:"id"`
	Size int64  `json:"size"`
}

// MaxFindings is the most findings that one SkillScanned holds.
const MaxFindings = 200

// MaxUses is the length of the longest list in a Usage.
const MaxUses = 50

// SkillScanned records a finished scan. The event's ID is the scan's.
type SkillScanned struct {
	Digest string `json:"digest" erase:"keep"`
	// Rules is the digest of the rule set. It is empty if the scan failed.
	Rules   string `json:"rules" erase:"keep"`
	Flagged bool   `json:"flagged"`
	// Findings are the worst MaxFindings of FindingCount, worst first.
	Findings     []Finding `json:"findings" erase:"drop"`
	FindingCount int       `json:"finding_count"`
	Usage        Usage     `json:"usage" erase:"drop"`
	// Unasked is a digest of what an agent may act on without being asked, such as
	// allowed-tools, hooks and their scripts. It is empty if there is none.
	Unasked string `json:"unasked,omitempty" erase:"drop"`
	// Rescan says that the version had been scanned before, and NewWarnings
	// lists the warnings that the earlier scan lacked.
	Rescan      bool     `json:"rescan,omitempty"`
	NewWarnings []string `json:"new_warnings,omitempty" erase:"drop"`
}

// Finding is something that the scanner saw.
type Finding struct {
	// ID stays the same across versions while the text is unchanged.
	ID       string `json:"id"`
	Rule     string `json:"rule"`
	Severity string `json:"severity"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Message  string `json:"message"`
	Excerpt  string `json:"excerpt,omitempty"`
	Remedy   string `json:"remedy,omitempty"`
}

// IsWarning reports whether an owner must accept f to approve its version.
func (f Finding) IsWarning() bool { return f.Severity == "high" || f.Severity == "critical" }

// Usage is what the scanner saw a version use, whatever it declares.
type Usage struct {
	Tools []Use  `json:"tools,omitempty"`
	Hosts []Use  `json:"hosts,omitempty"`
	Level string `json:"level,omitempty"`
	// Recipients are the hosts and e-mail addresses that it sends data to.
	Recipients []Use `json:"recipients,omitempty"`
	// PrivateData are the kinds of private data that it touches.
	PrivateData []Use `json:"private_data,omitempty"`
	// OutsideCode is the code that it runs but did not bring.
	OutsideCode []Use `json:"outside_code,omitempty"`
}

// Use is one entry in a Usage, and where it was first seen.
type Use struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// Decision is the part that every owner's decision has.
type Decision struct {
	ID     string `json:"decision" erase:"keep"`
	Digest string `json:"digest" erase:"keep"`
	By     string `json:"by" erase:"keep"`
}

// SkillApproved makes a version the active one. Its grant is what the manifest
// declares, unless a GrantPrepared of the same decision came before.
type SkillApproved struct {
	Decision
	// Scan is the ID of the SkillScanned, or of the OpinionRecorded after it, that the owner saw.
	Scan     string    `json:"scan" erase:"keep"`
	Accepted []Warning `json:"accepted_warnings" erase:"drop"`
	// Unconfined means that the version is not held to its tools and hosts.
	Unconfined bool `json:"unconfined"`
	Rollback   bool `json:"rollback"`
	// Rule is set if no person decided. By is then follow:SCOPE, which is no token's
	// name, and Accepted has only warnings that were accepted before.
	Rule *FollowRule `json:"rule,omitempty" erase:"keep"`
	Endorsement
}

// Warning names a finding that flags its version.
type Warning struct {
	ID   string `json:"id"`
	Rule string `json:"rule"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// SkillRejected turns a pending version down.
type SkillRejected struct {
	Decision
	Reason string `json:"reason" erase:"drop"`
}

// SkillRevoked withdraws the active version.
type SkillRevoked struct {
	Decision
	Reason string `json:"reason" erase:"drop"`
}

// SkillShared gives a skill to every agent whose ceiling allows it.
type SkillShared struct {
	By string `json:"by" erase:"keep"`
}

// SkillUnshared leaves a skill to its own agent again.
type SkillUnshared struct {
	By string `json:"by" erase:"keep"`
}

// SkillAssigned hands a skill, and its triggers, to another agent.
type SkillAssigned struct {
	Agent string `json:"agent" erase:"keep"`
	By    string `json:"by" erase:"keep"`
}

// Name implements Data.
func (*SkillCreated) Name() string { return "SkillCreated" }

// Name implements Data.
func (*SkillScanned) Name() string { return "SkillScanned" }

// Name implements Data.
func (*SkillApproved) Name() string { return "SkillApproved" }

// Name implements Data.
func (*SkillRejected) Name() string { return "SkillRejected" }

// Name implements Data.
func (*SkillRevoked) Name() string { return "SkillRevoked" }

// Name implements Data.
func (*SkillShared) Name() string { return "SkillShared" }

// Name implements Data.
func (*SkillUnshared) Name() string { return "SkillUnshared" }

// Name implements Data.
func (*SkillAssigned) Name() string { return "SkillAssigned" }
