package api

import (
	"strings"
	"time"

	"github.com/skillbus/skillbus/events"
)

// Version is one content of a skill's folder.
type Version struct {
	Number   int             `json:"number"`
	Digest   string          `json:"digest"`
	Standing Standing        `json:"standing"`
	Author   string          `json:"author"`
	Created  time.Time       `json:"created"`
	Manifest events.Manifest `json:"manifest"`
	Files    int             `json:"files"`
	// Base is the digest of the version that it began from, if that is known.
	Base string `json:"base,omitempty"`
	// Origin is where a source found it, at the time Created. Agents do not get it.
	Origin *events.Origin `json:"origin,omitempty"`
	// Scan is the ID of the latest scan, or empty until one has finished. A second
	// opinion's findings give it a new one.
	Scan string `json:"scan"`
	// AwaitsOpinion says that it cannot be approved until the model has answered or failed.
	AwaitsOpinion bool `json:"awaits_opinion,omitempty"`
	// Warnings must all be accepted to approve the version, and Accepted lists
	// the IDs of those that its latest approval did accept.
	Warnings   []events.Warning `json:"warnings,omitempty"`
	Accepted   []string         `json:"accepted,omitempty"`
	Unconfined bool             `json:"unconfined"`
	// Grant is what it had when it was last active.
	Grant []events.Permission `json:"grant,omitempty"`
	// Reason is why it was rejected or revoked. It stays if the same files are
	// submitted again, until they are approved.
	Reason string `json:"reason,omitempty"`
	// Rollback says that approving it goes back on a decision or a newer draft.
	Rollback bool `json:"needs_rollback,omitempty"`
}

// NeedsRollback reports whether a decision to approve v must set Rollback.
func (v Version) NeedsRollback() bool { return v.Rollback }

// Standing is what has become of a version.
type Standing string

// The standings.
const (
	Pending    Standing = "pending"
	Active     Standing = "active"
	Replaced   Standing = "replaced"   // by a newer draft, before any decision
	Superseded Standing = "superseded" // by another approved version
	Withdrawn  Standing = "withdrawn"  // by its source, before any decision
	TurnedDown Standing = "rejected"
	Revoked    Standing = "revoked"
	Erased     Standing = "erased"
)

// ShortDigest is the start of a digest, as people see and type it.
func ShortDigest(digest string) string {
	digest = strings.TrimPrefix(digest, "sha256:")
	return digest[:min(len(digest), 12)]
}

// Diff is what changed between two versions.
type Diff struct {
	// From is empty when there is nothing to compare with.
	From  string       `json:"from"`
	To    string       `json:"to"`
	Files []FileChange `json:"files"`
}

// FileChange is what changed in one file.
type FileChange struct {
	Path string `json:"path"`
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
	// Note describes what Unified cannot show, such as the executable bit.
	Note    string `json:"note,omitempty"`
	Unified string `json:"unified,omitempty"`
}
