package events

// TokenReplaced gives a person a new token with the rights of the old one, which
// ends. The event's ID is the token's.
type TokenReplaced struct {
	Token string `json:"token"`
	// Session is the one session of the old token that goes on.
	Session string `json:"session,omitempty"`
}

// Name implements Data.
func (*TokenReplaced) Name() string { return "TokenReplaced" }
