package api

import (
	"crypto/rand"
	"time"
)

// Verb is what an owner decides.
type Verb string

// The decisions.
const (
	Approve Verb = "approve"
	Reject  Verb = "reject"
	Revoke  Verb = "revoke"
)

// Decision is an owner's word on one version.
type Decision struct {
	// ID makes a decision safe to repeat: a repeat returns the first Outcome.
	ID     string `json:"id"`
	Verb   Verb   `json:"verb"`
	Digest string `json:"digest"`
	// Scan is the scan that the owner saw, and Accept the IDs of its warnings.
	// An approval needs both.
	Scan       string   `json:"scan,omitempty"`
	Accept     []string `json:"accept,omitempty"`
	Unconfined bool     `json:"unconfined,omitempty"`
	Rollback   bool     `json:"rollback,omitempty"`
	// Revision, unless it is 0, refuses an approval if the skill has changed in
	// any way since the Detail that had this revision.
	Revision int `json:"revision,omitempty"`
	// Reason is needed to reject or revoke, and is shown to the agent.
	Reason string `json:"reason,omitempty"`
}

// Decide starts a decision on v as it was seen. It accepts no warning.
func (v Version) Decide(verb Verb) Decision {
	return Decision{ID: rand.Text(), Verb: verb, Digest: v.Digest, Scan: v.Scan}
}

// WarningIDs is the Accept of a decision that accepts all of v's warnings.
func (v Version) WarningIDs() []string {
	ids := make([]string, len(v.Warnings))
	for i, w := range v.Warnings {
		ids[i] = w.ID
	}
	return ids
}

// Outcome is a decision as the log holds it.
type Outcome struct {
	Name     string    `json:"name"`
	Decision string    `json:"decision"`
	Verb     Verb      `json:"verb"`
	Digest   string    `json:"digest"`
	By       string    `json:"by"`
	Time     time.Time `json:"time"`
}

// Sharing says whether every agent receives a skill.
type Sharing struct {
	Shared bool `json:"shared"`
}

// Assignment names the agent that a skill belongs to.
type Assignment struct {
	Agent string `json:"agent"`
}
