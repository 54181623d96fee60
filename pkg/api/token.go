package api

import (
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
)

// Role is what a token may do.
type Role string

// The roles.
const (
	Agent      Role = "agent"      // drafts skills and receives approved ones
	Owner      Role = "owner"      // does everything, up to its ceiling
	Reviewer   Role = "reviewer"   // decides within its scopes
	Auditor    Role = "auditor"    // reads everything, and changes nothing
	Member     Role = "member"     // proposes skills, and reads its own and the catalogue
	Subscriber Role = "subscriber" // reads events
)

// Decides reports whether the role approves and rejects.
func (r Role) Decides() bool { return r == Owner || r == Reviewer }

// IsPerson reports whether the role is one that people hold.
func (r Role) IsPerson() bool { return r == Owner || r == Reviewer || r == Auditor || r == Member }

// Token describes a credential. It never holds the secret.
type Token struct {
	// ID names this token alone. Principal names its holder, and outlasts a
	// replaced token.
	ID        string      `json:"id"`
	Principal string      `json:"principal"`
	Name      string      `json:"name"`
	Role      Role        `json:"role"`
	Ceiling   skill.Level `json:"ceiling"`
	Created   time.Time   `json:"created"`
	// Scopes are those in which a reviewer decides. With none, it decides everywhere.
	Scopes []string `json:"scopes,omitempty"`
	// By is the owner who created it, or empty if the server did.
	By string `json:"by,omitempty"`
	// RevokedIssuer names the owner who let its holder in, if that owner has since
	// been revoked.
	RevokedIssuer string `json:"revoked_issuer,omitempty"`
	// CountsAs names the owner whom its holder counts as where two must approve, since
	// that owner has seen its secret.
	CountsAs string `json:"counts_as,omitempty"`
	// Person is whose own agent this is.
	Person string `json:"person,omitempty"`
	// PausedBy names the person who has lost the rights that this token depends on.
	// It works again when they have them back.
	PausedBy string `json:"paused_by,omitempty"`
	// Account is set for a person who signs in at the identity provider.
	Account *Account `json:"account,omitempty"`
}

// Account is what the identity provider says of a person.
type Account struct {
	Subject     string `json:"subject"`
	DisplayName string `json:"display_name,omitempty"`
	// Groups are those that give the person rights.
	Groups []string `json:"groups"`
}

// Revocation is a token that has been revoked.
type Revocation struct {
	Token
	// Issued lists the tokens that its holder created, directly or through other
	// owners. They still work, unless they are paused.
	Issued []Token `json:"issued"`
}

// TokenRequest asks for a new token.
type TokenRequest struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Ceiling defaults to the highest that its creator may give. A subscriber
	// can have no lower one.
	Ceiling *skill.Level `json:"ceiling,omitempty"`
	// Scopes limits a reviewer to the skills in them. They need not exist yet.
	Scopes []string `json:"scopes,omitempty"`
	// Own makes an owner's agent its own, as a member's always is.
	Own bool `json:"own,omitempty"`
}

// IssuedToken is a new token. The server cannot show Secret again.
type IssuedToken struct {
	Token
	Secret string `json:"secret"`
	// NATSURL is where agents and subscribers connect, if they can.
	NATSURL string `json:"nats_url,omitempty"`
}

// Login trades a one-time code for a token.
type Login struct {
	Code string `json:"code"`
}

// SignIn says how a terminal signs in through a browser.
//
// The terminal makes a random verifier, and has the person open TerminalURL with
// challenge, the verifier's SHA-256 in hex. The page then shows a code, or with
// port sends it to http://127.0.0.1:PORT/?code=. The token is skb_CODE.VERIFIER.
type SignIn struct {
	// TerminalURL is absent if the server has no identity provider.
	TerminalURL string `json:"terminal_url,omitempty"`
}

// CheckCode is what the terminal and the page both show of a challenge.
func CheckCode(challenge string) string { return strings.ToUpper(challenge[:3] + "-" + challenge[3:6]) }
