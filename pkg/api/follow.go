package api

import "time"

// Following is what the rule of a followed source will do with a waiting draft.
type Following struct {
	// Reasons say why it waits for a person.
	Reasons []FollowReason `json:"reasons,omitempty"`
	// ApprovesAt is set if there are no Reasons. The rule approves the draft then, or
	// once it no longer Awaits anything, unless that gives it a reason.
	ApprovesAt time.Time `json:"approves_at,omitzero"`
	Awaits     Awaited   `json:"awaits,omitempty"`
	// BehindSince is set if the source keeps changing the skill before the wait is
	// over. It is when the first of those drafts came.
	BehindSince time.Time `json:"behind_since,omitzero"`
}

// NeedsNobody reports whether the rule is set to approve the draft, with no cause to
// tell a person. It is false for a nil f.
func (f *Following) NeedsNobody() bool {
	return f != nil && len(f.Reasons) == 0 && f.BehindSince.IsZero()
}

// FollowReason is why a followed source's draft waits for a person.
type FollowReason string

// The reasons.
const (
	FirstVersion       FollowReason = "first_version"       // or the first from this repository
	Overruled          FollowReason = "overruled"           // a person rejected, revoked, rolled back or erased
	NewWarning         FollowReason = "new_warning"         // not accepted in the active version
	NewFact            FollowReason = "new_fact"            // a tool, host, address, private data or outside code
	NotFullyScanned    FollowReason = "not_fully_scanned"   // by the scanner or the model
	ChangedDeclaration FollowReason = "changed_declaration" // its level, tools, domains or triggers
	ChangedUnasked     FollowReason = "changed_unasked"     // allowed-tools, hooks and the like
	SecretOrFolder     FollowReason = "secret_or_folder"    // in the active version's grant
	HeldBack           FollowReason = "held_back"           // the skill or the whole gate is, or was when the draft came
	FollowerLostRight  FollowReason = "follower_lost_right" // to approve it
	FollowedByOne      FollowReason = "followed_by_one"     // where two must approve
)

// Awaited is something that comes without a person, and that the rule waits for.
type Awaited string

// What the rule may wait for. AwaitedScan includes a rescan of either version by
// new rules. AwaitedPull is a pull after the wait, to see that the source still has it.
const (
	AwaitedScan    Awaited = "scan"
	AwaitedOpinion Awaited = "second_opinion"
	AwaitedPull    Awaited = "pull"
)
