package api

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
)

// Verb is what an owner decides.
type Verb string

// The decisions.
const (
	Approve Verb = "approve"
	Reject  Verb = "reject"
	Revoke  Verb = "revoke"
	// ChangeGrant edits the grant of the active version.
	ChangeGrant Verb = "grant"
)

// Decision is an owner's word on one version.
type Decision struct {
	// ID makes a decision safe to repeat: a repeat returns the first Outcome.
	ID     string `json:"id"`
	Verb   Verb   `json:"verb"`
	Digest string `json:"digest"`
	// Scan is the scan that the owner saw, and Accept the IDs of its warnings.
	// An approval needs both.
	Scan   string   `json:"scan,omitempty"`
	Accept []string `json:"accept,omitempty"`
	// Unconfined is short for that permission in Add. In JSON, false is short for
	// it in Remove. Left out, the skill stays as it was.
	Unconfined bool `json:"unconfined,omitempty"`
	Rollback   bool `json:"rollback,omitempty"`
	// Add and Remove edit the grant that the version's Detail shows.
	Add    []events.Permission `json:"add,omitempty"`
	Remove []events.Permission `json:"remove,omitempty"`
	// Revision, unless it is 0, refuses an approval or a change of grant if the
	// skill has changed in any way since the Detail that had this revision.
	Revision int `json:"revision,omitempty"`
	// Reason is needed to reject or revoke, and is shown to the agent.
	Reason string `json:"reason,omitempty"`
	// Note goes with an approval or a change of grant into the skill's history.
	Note string `json:"note,omitempty"`
}

// UnmarshalJSON refuses unknown fields, and tells "unconfined": false from no
// such field.
func (d *Decision) UnmarshalJSON(data []byte) error {
	type fields Decision
	object := struct {
		*fields
		Unconfined *bool `json:"unconfined"`
	}{fields: (*fields)(d)}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&object); err != nil || object.Unconfined == nil {
		return err
	}
	d.Unconfined = *object.Unconfined
	if !d.Unconfined {
		d.Remove = append(d.Remove, policy.Unconfined)
	}
	return nil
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
	// AwaitsSecond says that nothing is in force until a second person agrees, and
	// TooFewApprovers that nobody else is eligible to.
	AwaitsSecond    bool `json:"awaits_second,omitempty"`
	TooFewApprovers bool `json:"too_few_approvers,omitempty"`
}

// Sharing says whether every agent receives a skill.
type Sharing struct {
	Shared bool `json:"shared"`
}

// Assignment names the agent that a skill belongs to.
type Assignment struct {
	Agent string `json:"agent"`
}

// Vote is one person's approval, which waits for another's of the same version,
// scan and grant.
type Vote struct {
	By   string    `json:"by"`
	Time time.Time `json:"time"`
	// Verb is Approve or ChangeGrant.
	Verb     Verb                `json:"verb"`
	Digest   string              `json:"digest"`
	Grant    []events.Permission `json:"grant"`
	Rollback bool                `json:"rollback,omitempty"`
	Note     string              `json:"note,omitempty"`
}

// VersionVotes returns those of the skill's votes that are on d.Version.
func (d Detail) VersionVotes() (votes []Vote) {
	for _, vote := range d.Votes {
		if vote.Digest == d.Version.Digest {
			votes = append(votes, vote)
		}
	}
	return votes
}
