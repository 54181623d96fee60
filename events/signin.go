package events

// TokenReplaced gives a person a new token with the rights of the old one, which
// ends. The event's ID is the token's.
type TokenReplaced struct {
	Token string `json:"token"`
	// Session is the one session of the old token that goes on.
	Session string `json:"session,omitempty"`
}

// SignInConfigured says which OpenID Connect provider's people are let in, and with
// what rights. With no issuer, nobody is.
type SignInConfigured struct {
	Issuer string  `json:"issuer"`
	Groups []Group `json:"groups,omitempty"`
}

// Group gives its rights to the people whom the provider puts in it.
type Group struct {
	Name    string   `json:"name"`
	Role    string   `json:"role"`
	Ceiling string   `json:"ceiling"`
	Scopes  []string `json:"scopes,omitempty"`
}

// PersonAdmitted records what the provider says of a person, when that changes or
// they come back. Issuer and Subject identify them.
type PersonAdmitted struct {
	// Person is the name that other events know them by. It never changes.
	Person      string `json:"person"`
	Issuer      string `json:"issuer"`
	Subject     string `json:"subject"`
	DisplayName string `json:"display_name,omitempty"`
	// Groups holds only those that SignInConfigured lists.
	Groups []string `json:"groups"`
}

// PersonSuspended ends a person's sessions and terminal tokens. Their agents, and
// the tokens that they issued, wait for the next PersonAdmitted.
type PersonSuspended struct {
	Person string `json:"person"`
	// Reason is no_group, refused or unconfirmed.
	Reason string `json:"reason"`
}

// Why a person is suspended.
const (
	InNoGroup         = "no_group"
	RefusedByProvider = "refused"
	Unconfirmed       = "unconfirmed"
)

// TerminalSignedIn issues a short-lived token to a person's terminal. Like a
// session, it ends with the person's rights. The event's ID is the token's.
type TerminalSignedIn struct {
	SessionStarted
}

// AgentConnected is TokenCreated for an agent that is the issuer's own. It works
// only while that person may have agents, and never above their ceiling.
type AgentConnected struct {
	TokenCreated
}

// Name implements Data.
func (*TokenReplaced) Name() string { return "TokenReplaced" }

// Name implements Data.
func (*SignInConfigured) Name() string { return "SignInConfigured" }

// Name implements Data.
func (*PersonAdmitted) Name() string { return "PersonAdmitted" }

// Name implements Data.
func (*PersonSuspended) Name() string { return "PersonSuspended" }

// Name implements Data.
func (*TerminalSignedIn) Name() string { return "TerminalSignedIn" }

// Name implements Data.
func (*AgentConnected) Name() string { return "AgentConnected" }

// TeamTokenCreated is TokenCreated for a reviewer, an auditor or a member. It is
// a kind of its own, so that a release that lacks those roles stops at it.
type TeamTokenCreated struct {
	TokenCreated
	// Scopes are those in which a reviewer decides. With none, it decides everywhere.
	Scopes []string `json:"scopes,omitempty"`
}

// Name implements Data.
func (*TeamTokenCreated) Name() string { return "TeamTokenCreated" }
