package events

// TeamTokenCreated is TokenCreated for a reviewer, an auditor or a member. It is
// a kind of its own, so that a release that lacks those roles stops at it.
type TeamTokenCreated struct {
	TokenCreated
	// Scopes are those in which a reviewer decides. With none, it decides everywhere.
	Scopes []string `json:"scopes,omitempty"`
}

// Name implements Data.
func (*TeamTokenCreated) Name() string { return "TeamTokenCreated" }
