package events

// Approvers says how many people an approval needs.
type Approvers string

// The settings. TwoIfFlagged means two for a version that has warnings, and
// otherwise one.
const (
	OneApprover  Approvers = "1"
	TwoApprovers Approvers = "2"
	TwoIfFlagged Approvers = "flagged"
)

// ApprovalConfigured sets how many people an approval needs. In a log without
// one, that is one.
type ApprovalConfigured struct {
	Approvers Approvers `json:"approvers"`
}

// VoteCast is the first of the two approvals that a version or a wider grant
// needs. It puts nothing in force, and replaces its voter's earlier vote on the version.
type VoteCast struct {
	Decision
	// Verb is "approve", or "grant" for a change to the active version's grant.
	Verb string `json:"verb" erase:"keep"`
	// Scan is the scan that the voter saw. They accepted all of its warnings.
	Scan string `json:"scan" erase:"keep"`
	// Grant is the whole grant.
	Grant    []Permission `json:"grant" erase:"drop"`
	Rollback bool         `json:"rollback,omitempty"`
	Note     string       `json:"note,omitempty" erase:"drop"`
}

// VotesRejected ends the votes for a rollback or a wider grant. The version stays
// as it is.
type VotesRejected struct {
	Decision
	Reason string `json:"reason" erase:"drop"`
}

// Endorsement is what an approval or a change of grant may say besides.
type Endorsement struct {
	// With is the person whose vote the decision completes, if it needed two.
	With string `json:"with,omitempty" erase:"keep"`
	Note string `json:"note,omitempty" erase:"drop"`
}

// FollowProposed is the first of the two approvals that following a source needs.
// It adds the source, unfollowed, if the scope has none, and changes none that it has.
type FollowProposed struct {
	SourceAdded
}

// Name implements Data.
func (*ApprovalConfigured) Name() string { return "ApprovalConfigured" }

// Name implements Data.
func (*VoteCast) Name() string { return "VoteCast" }

// Name implements Data.
func (*VotesRejected) Name() string { return "VotesRejected" }

// Name implements Data.
func (*FollowProposed) Name() string { return "FollowProposed" }
