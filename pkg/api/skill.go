package api

import (
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
)

// Status is where a skill's current version stands. The current version is the
// draft that waits, or else the active version, or else the one last decided on.
type Status string

// The statuses. Rejected covers every version that neither waits nor is active.
const (
	PendingApproval Status = "PENDING_APPROVAL"
	Approved        Status = "APPROVED"
	Rejected        Status = "REJECTED"
)

// ParseStatus reads a status in any case, and "pending" as PENDING_APPROVAL.
// The empty text is the empty status, which selects every skill.
func ParseStatus(text string) (Status, error) {
	switch status := Status(strings.ToUpper(text)); status {
	case "", PendingApproval, Approved, Rejected:
		return status, nil
	case "PENDING":
		return PendingApproval, nil
	}
	return "", Refuse(Invalid, "%q is not a status; use PENDING_APPROVAL, APPROVED or REJECTED", text)
}

// Summary is a skill in brief. Status, Digest, Standing and the scan's figures
// describe the current version: the draft that waits, or else the active
// version, or else the one last decided on.
type Summary struct {
	// Name is the full name: NAME, or SCOPE/NAME.
	Name     string   `json:"name"`
	Status   Status   `json:"status"`
	Digest   string   `json:"digest"`
	Standing Standing `json:"standing"`
	// ActiveDigest is nil when no version is active.
	ActiveDigest *string `json:"active_digest"`
	Flagged      bool    `json:"flagged"`
	Scanned      bool    `json:"scanned"`
	Warnings     int     `json:"warnings"`
	// AwaitsOpinion says that it cannot be approved until the model has answered or failed.
	AwaitsOpinion bool `json:"awaits_opinion,omitempty"`
	// Votes wait for a second person. They may be on any version.
	Votes []Vote `json:"votes,omitempty"`
	// TooFewApprovers says that the waiting draft needs two people, and that fewer
	// are eligible.
	TooFewApprovers bool `json:"too_few_approvers,omitempty"`
	// Reason is why an owner rejected or revoked the current version.
	Reason      string   `json:"reason,omitempty"`
	Description string   `json:"description"`
	Ceiling     string   `json:"classification_ceiling"`
	Category    string   `json:"category,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Agent       string   `json:"agent"`
	Shared      bool     `json:"shared"`
	// Published says that agents may add it, and Public that the public index lists
	// it while its active version is PUBLIC.
	Published bool `json:"published,omitempty"`
	Public    bool `json:"public,omitempty"`
	// Added tells those who review how many agents have added it.
	Added int `json:"added,omitempty"`
	// Project says that the skill lies in a project's checkout, and is delivered to
	// no other folder.
	Project bool `json:"project,omitempty"`
	// Unassigned says that Agent is an owner, or an agent whose token is revoked.
	// The skill's triggers then wake nobody.
	Unassigned bool `json:"unassigned,omitempty"`
	// Unconfined describes the active version.
	Unconfined bool `json:"unconfined"`
	// Withheld tells an owner that the active version is above the ceiling of
	// Agent, which therefore has no version of the skill.
	Withheld bool `json:"withheld,omitempty"`
	// RejectedUpdate is set if the skill stays active although its newest draft
	// was rejected.
	RejectedUpdate *Rejection `json:"rejected_update,omitempty"`
	// FromSource says that the skill's scope has a source, and so takes no other draft.
	FromSource bool `json:"from_source,omitempty"`
	// Origin is where a source found the current version. Agents do not get it.
	Origin *events.Origin `json:"origin,omitempty"`
	// Following tells a reviewer of a waiting draft that a followed source made.
	Following *Following `json:"following,omitempty"`
	// DeletedUpstream is set if the skill is active and its source has lost it.
	DeletedUpstream *Deletion `json:"deleted_upstream,omitempty"`
	// Damage says why the skill is held back from agents.
	Damage  string    `json:"damage,omitempty"`
	Updated time.Time `json:"updated"`
}

// Rejection is a draft that an owner turned down.
type Rejection struct {
	Digest string `json:"digest"`
	Reason string `json:"reason"`
}

// Detail is one version of a skill, with all that an owner needs to decide.
type Detail struct {
	Summary
	// Version is the version that was asked for, by default the current one.
	// The fields from here to NextRuns describe it.
	Version      Version          `json:"version"`
	Findings     []events.Finding `json:"findings"`
	FindingCount int              `json:"finding_count"`
	Usage        events.Usage     `json:"usage"`
	// ArchiveSize is in bytes, and is given to those who may read its files.
	ArchiveSize int64 `json:"archive_size,omitempty"`
	// Grant is the version's if it is active, and otherwise what approving it
	// gives: what it declares, with the owner's earlier additions and removals.
	Grant []events.Permission `json:"grant"`
	// Baseline is the digest of the approved version to compare it with, if there
	// is one, and News what it has beyond that version, if anything.
	Baseline string `json:"baseline,omitempty"`
	News     *News  `json:"news,omitempty"`
	// Undoes is the digest of the active version, if the waiting draft began from
	// another and so lacks what the active one changed.
	Undoes string `json:"undoes,omitempty"`
	// Approvable tells an owner that approving it would settle something: it is
	// not active, or it is held back, or a rescan has found new warnings.
	Approvable bool `json:"approvable,omitempty"`
	// Forbidden tells one who approves other versions why they may not approve this one,
	// or widen its grant.
	Forbidden string `json:"forbidden,omitempty"`
	// Approvers is how many people it takes to approve it, or to widen its grant.
	Approvers int `json:"approvers,omitempty"`
	// Excluded tells an owner which agents would receive the version, were it
	// not above their ceilings.
	Excluded []Exclusion `json:"excluded,omitempty"`
	// NextRuns is empty if Grant has no triggers, or quiet hours silence
	// them all.
	NextRuns []time.Time `json:"next_runs"`
	// Silenced has the triggers of Grant that quiet hours always silence.
	Silenced []events.Permission `json:"silenced,omitempty"`
	// Versions is every version, in order of first submission, unless only the
	// recent past was asked for.
	Versions []Version `json:"versions"`
	History  []Entry   `json:"history"`
	// Omitted counts the lines left out of History when only the recent past was asked for.
	Omitted int `json:"history_omitted,omitempty"`
	// Revision, which only a person gets, counts the skill's events other than
	// triggers, runs and agents' choices from the catalogue.
	Revision int `json:"revision,omitempty"`
}

// News is what a version declares, or was seen to do, that its baseline did not.
type News struct {
	// Ceiling is the version's, and FormerCeiling the baseline's, if they differ.
	Ceiling         string   `json:"ceiling,omitempty"`
	FormerCeiling   string   `json:"former_ceiling,omitempty"`
	Tools           []string `json:"tools,omitempty"`
	Domains         []string `json:"domains,omitempty"`
	Triggers        []string `json:"triggers,omitempty"`
	ToolsSeen       []string `json:"tools_seen,omitempty"`
	HostsSeen       []string `json:"hosts_seen,omitempty"`
	LevelSeen       string   `json:"level_seen,omitempty"`
	RecipientsSeen  []string `json:"recipients_seen,omitempty"`
	PrivateDataSeen []string `json:"private_data_seen,omitempty"`
	OutsideCodeSeen []string `json:"outside_code_seen,omitempty"`
	// Findings lists the IDs of the new findings, of any severity.
	Findings []string `json:"findings,omitempty"`
	// Unasked says that what an agent acts on without being asked differs, such as
	// allowed-tools or a hook's script.
	Unasked bool `json:"unasked,omitempty"`
	// Partial says that the scan may have seen more than it lists, so that more
	// may be new.
	Partial bool `json:"partial,omitempty"`
}

// Exclusion is an agent whose ceiling is below a version's. While that version
// is active, the agent has no version of the skill.
type Exclusion struct {
	Agent   string `json:"agent"`
	Ceiling string `json:"ceiling"`
	// Loses says that the agent receives the version that is active now.
	Loses bool `json:"loses"`
}

// Active returns the active version, if there is one.
func (d Detail) Active() (Version, bool) {
	for _, v := range d.Versions {
		if v.Standing == Active {
			return v, true
		}
	}
	return Version{}, false
}

// Entry is one line of a skill's history.
type Entry struct {
	Time   time.Time `json:"time"`
	Event  string    `json:"event"`
	By     string    `json:"by,omitempty"`
	Digest string    `json:"digest,omitempty"`
	Note   string    `json:"note,omitempty"`
}

// Query selects a page of skills. Empty fields select all.
type Query struct {
	Status   Status
	Agent    string
	Category string
	Tag      string
	// Search lists what the name, description, category or tags must hold: words or
	// their starts, "whole phrases" and #tags.
	Search string
	Sort   Sort
	// After is the Next of the page before.
	After string
	// Limit defaults to 100 and is at most MaxPage.
	Limit int
}

// Sort is the order of a list. The empty one is ByName.
type Sort string

// The orders. ByRelevance has whole words before the starts of words, and a match in
// the name before one elsewhere.
const (
	ByName      Sort = "name"
	ByNewest    Sort = "newest"
	ByRelevance Sort = "relevance"
)

// MaxPage is the most skills in one Page.
const MaxPage = 1000

// Page is part of a list of skills. Next is empty on the last page.
type Page struct {
	Skills []Summary `json:"skills"`
	Next   string    `json:"next,omitempty"`
}
