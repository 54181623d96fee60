package lifecycle

import (
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// How long a one-time code, a browser's session and a terminal's token last.
const (
	CodeLifetime     = 15 * time.Minute
	TerminalLifetime = 12 * time.Hour
	SessionLifetime  = 90 * 24 * time.Hour
)

// IssueCode makes the secret with this hash the one-time code, in place of any
// earlier one.
func (s *State) IssueCode(secretHash string, now time.Time) (events.Data, error) {
	if s.credentials.code.secretHash == secretHash {
		return nil, nil
	}
	return &events.CodeIssued{Expires: now.Add(CodeLifetime).UTC()}, nil
}

// UseCode uses a one-time code up, for the session with this hash if there is one.
// That session's browser may come back with it, since the reply may have been lost.
func (s *State) UseCode(secretHash, sessionHash string, now time.Time) (events.Data, error) {
	if s.hasUsedCode(sessionHash, now) {
		return nil, nil
	}
	code := s.credentials.code
	if code.secretHash != secretHash || now.After(code.expires) {
		return nil, api.Refuse(api.Unauthenticated,
			"this code is wrong, used, replaced by a newer one or older than 15 minutes; start skillbus serve on a terminal to get a new one")
	}
	return &events.OwnerSignedIn{Code: code.id}, nil
}

// hasUsedCode reports whether the last code was used for a session that works, or that
// has yet to start while the code would still be good.
func (s *State) hasUsedCode(sessionHash string, now time.Time) bool {
	used := s.credentials.codeSession
	if sessionHash == "" || sessionHash != used.secretHash {
		return false
	}
	if _, started := s.credentials.sessions[sessionHash]; !started {
		return now.Before(used.expires)
	}
	_, err := s.Session(sessionHash, now)
	return err == nil
}

// EnsureOwner makes the secret with this hash the built-in owner's token,
// unless that owner has one that works.
func (s *State) EnsureOwner(secretHash string) (events.Data, error) {
	if s.accounts.byName[BuiltInOwner].isActive() {
		return nil, nil
	}
	return s.IssueBuiltIn(BuiltInOwner, secretHash)
}

// ReplaceToken issues a person's token anew for the secret with this hash, with the
// same rights. The session that asks goes on, so a lost reply locks nobody out.
func (s *State) ReplaceToken(by Principal, secretHash string) (events.Data, error) {
	if err := s.Authorize(by, SignIn, Target{}); err != nil {
		return nil, err
	}
	if s.accounts.byName[by.Name].admission != nil {
		return nil, api.Refuse(api.Invalid, "%s signs in at the identity provider, and has no token to replace", by.Name)
	}
	if s.credentials.tokenIDs[secretHash] != "" {
		return nil, nil
	}
	replaced := &events.TokenReplaced{Token: by.Name}
	if s.isSession(by.Credential) {
		replaced.Session = by.Credential
	}
	return replaced, nil
}

// StartSession signs a person's browser in under the secret with this hash.
func (s *State) StartSession(by Principal, secretHash string, now time.Time) (events.Data, error) {
	if err := s.Authorize(by, SignIn, Target{}); err != nil {
		return nil, err
	}
	if s.isSession(by.Credential) {
		return nil, api.Refuse(api.Forbidden, "this token is a terminal's, and signs no browser in")
	}
	if _, started := s.credentials.sessions[secretHash]; started {
		return nil, nil
	}
	return &events.SessionStarted{Token: by.Name, Expires: now.Add(SessionLifetime).UTC()}, nil
}

// StartTerminal is StartSession for a terminal, which a signed-in browser vouches for.
func (s *State) StartTerminal(by Principal, secretHash string, now time.Time) (events.Data, error) {
	if err := s.Authorize(by, SignIn, Target{}); err != nil {
		return nil, err
	}
	if _, started := s.credentials.sessions[secretHash]; started {
		return nil, nil
	}
	return &events.TerminalSignedIn{SessionStarted: events.SessionStarted{Token: by.Name, Expires: now.Add(TerminalLifetime).UTC()}}, nil
}

func (s *State) isSession(credential string) bool {
	return s.credentials.byID[credential].id != credential
}

// Session returns the person whose browser or terminal holds a session.
func (s *State) Session(secretHash string, now time.Time) (Principal, error) {
	session, ok := s.credentials.sessions[secretHash]
	if !ok || now.After(session.expires) || s.HasEnded(session.id) {
		return Principal{}, api.Refuse(api.Unauthenticated, "this sign-in has ended; sign in again")
	}
	p, err := s.Principal(session.id)
	p.Expires = session.expires
	return p, err
}

// EndSession signs a browser out.
func (s *State) EndSession(secretHash string) (events.Data, error) {
	session, ok := s.credentials.sessions[secretHash]
	if !ok {
		return nil, nil
	}
	return &events.SessionEnded{Session: session.id}, nil
}
