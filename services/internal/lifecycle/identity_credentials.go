package lifecycle

import (
	"maps"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// credentials holds tokens, sessions and the one-time code. Each has the ID of
// the event that issued it.
type credentials struct {
	// byID holds every token, and for each session the token that it stands for.
	byID map[string]*token
	// tokenIDs and sessions are by the hash of the secret. No token is forgotten,
	// so that a revoked secret is never taken up again.
	tokenIDs map[string]string
	sessions map[string]expiringSecret
	// code is the latest one-time code, until it is used.
	code expiringSecret
	// codeSession is the session that the last code was used for, until it ends. It
	// expires with that code.
	codeSession expiringSecret
}

type token struct {
	id      string
	holder  *account
	ceiling skill.Level
	// issuedWith is the ceiling that was asked for. It differs only for a subscriber.
	issuedWith skill.Level
	created    time.Time
	by         string
	ended      bool
	endedAt    time.Time
}

// expiringSecret is a session or a one-time code.
type expiringSecret struct {
	id, secretHash string
	expires        time.Time
}

func (s *State) applyToCredentials(r Record) {
	c := &s.credentials
	switch data := r.Data.(type) {
	case *events.TokenCreated:
		s.tokenCreated(r, data)
	case *events.TeamTokenCreated:
		s.tokenCreated(r, &data.TokenCreated).scopes = data.Scopes
	case *events.AgentConnected:
		s.tokenCreated(r, &data.TokenCreated).agentOf = s.accounts.byName[data.By]
	case *events.SignInConfigured:
		s.signInConfigured(r.Event, data)
	case *events.PersonAdmitted:
		s.personAdmitted(r.Event, data)
	case *events.PersonSuspended:
		s.accounts.byName[data.Person].endToken(r.Time)
	case *events.TokenReplaced:
		s.tokenReplaced(r, data)
	case *events.TokenRevoked:
		s.accounts.byName[data.Token].endToken(r.Time)
	case *events.CodeIssued:
		c.code = expiringSecret{r.ID, r.SecretHash, data.Expires}
	case *events.OwnerSignedIn:
		if c.code.id == data.Code {
			c.code, c.codeSession = expiringSecret{}, expiringSecret{secretHash: r.SecretHash, expires: c.code.expires}
		}
	case *events.SessionStarted:
		s.sessionStarted(r, data)
	case *events.TerminalSignedIn:
		s.sessionStarted(r, &data.SessionStarted)
	case *events.SessionEnded:
		c.endSessions(data.Session, r.Time)
	}
}

// tokenCreated folds in a token, and returns its holder.
func (s *State) tokenCreated(r Record, data *events.TokenCreated) *account {
	former := s.accounts.byName[data.Token]
	holder := s.accounts.forToken(r.ID, data)
	former.endToken(r.Time)
	holder.token = &token{id: r.ID, holder: holder, ceiling: levelOr(data.Ceiling, skill.Public), created: r.Time, by: data.By}
	holder.token.issuedWith = holder.token.ceiling
	if holder.role == api.Subscriber {
		// Format 1 recorded any ceiling, though a subscriber reads every event.
		holder.token.ceiling = skill.Restricted
	}
	s.credentials.byID[r.ID], s.credentials.tokenIDs[r.SecretHash] = holder.token, r.ID
	return holder
}

func (s *State) sessionStarted(r Record, data *events.SessionStarted) {
	c := &s.credentials
	c.endSessions("", r.Time)
	if holder := s.accounts.byName[data.Token]; holder != nil {
		c.byID[r.ID], c.sessions[r.SecretHash] = holder.token, expiringSecret{r.ID, r.SecretHash, data.Expires}
	}
}

func (s *State) tokenReplaced(r Record, data *events.TokenReplaced) {
	c, holder := &s.credentials, s.accounts.byName[data.Token]
	if !holder.hasToken() {
		return
	}
	holder.endToken(r.Time)
	holder.token = &token{id: r.ID, holder: holder, ceiling: holder.token.ceiling, created: r.Time, by: holder.name}
	c.byID[r.ID], c.tokenIDs[r.SecretHash] = holder.token, r.ID
	if data.Session != "" {
		c.byID[data.Session] = holder.token
	}
}

func (a *account) endToken(at time.Time) {
	if a.hasToken() {
		a.token.ended, a.token.endedAt = true, at
	}
}

// endSessions forgets the session with this ID, and all that have expired.
func (c *credentials) endSessions(id string, now time.Time) {
	maps.DeleteFunc(c.sessions, func(hash string, session expiringSecret) bool {
		ended := session.id == id || session.expires.Before(now)
		if ended {
			delete(c.byID, session.id)
		}
		if ended && hash == c.codeSession.secretHash {
			c.codeSession = expiringSecret{}
		}
		return ended
	})
}
