package events

// FollowRule is the standing approval under which no person approved a version.
// A SourceAdded has come before, at which a reader that would misread it stops.
type FollowRule struct {
	// Source is the scope of the source that is followed.
	Source string `json:"source"`
	// SetBy is the name of the owner who follows it, and Principal that owner's ID.
	SetBy     string `json:"set_by"`
	Principal string `json:"principal"`
	// WaitSeconds is how old an update had to be.
	WaitSeconds int64 `json:"wait_seconds"`
	// Baseline is the digest of the version that it asked for no more than.
	Baseline string `json:"baseline"`
	Commit   string `json:"commit"`
}

// MaxDigestUpdates is the most updates that one UpdatesApproved lists.
const MaxDigestUpdates = 1000

// UpdatesApproved is the digest of the approvals by rule since the last one. It
// changes no skill: each has had its SkillApproved.
type UpdatesApproved struct {
	Updates []ApprovedUpdate `json:"updates"`
}

// ApprovedUpdate is a version that a rule approved.
type ApprovedUpdate struct {
	Skill  string `json:"skill"`
	Number int    `json:"number"`
	Digest string `json:"digest"`
	Commit string `json:"commit"`
	SetBy  string `json:"set_by"`
}

// Name implements Data.
func (*UpdatesApproved) Name() string { return "UpdatesApproved" }
