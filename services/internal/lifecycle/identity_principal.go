package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Principal is a person, an agent or a service, acting with one credential.
type Principal struct {
	// ID is that of the event that gave the principal its first token.
	ID   string
	Name string
	Role api.Role
	// Ceiling is never above the user's ceiling.
	Ceiling skill.Level
	// Scopes are those in which a reviewer decides. With none, it decides everywhere.
	Scopes []string
	// Credential is the ID of the token or session that it presented.
	Credential string
	// Expires is when that ends by itself, which only a session does.
	Expires time.Time

	// otherGroups is the same person with the rights of each of their other groups.
	// The fields above are those of their primary one.
	otherGroups []Principal
}

// primary is p with the rights of its primary group alone.
func (p Principal) primary() Principal {
	p.otherGroups = nil
	return p
}

// firstGroup returns p with the rights of the first of its groups that passes a test.
// If none does, those are its primary group's.
func (p Principal) firstGroup(passes func(Principal) bool) (group Principal, ok bool) {
	if passes(p.primary()) {
		return p.primary(), true
	}
	if i := slices.IndexFunc(p.otherGroups, passes); i >= 0 {
		return p.otherGroups[i], true
	}
	return p.primary(), false
}

// Principal returns the holder of the token or session with this ID, if it
// still works.
func (s *State) Principal(credential string) (Principal, error) {
	t := s.credentials.byID[credential]
	if t == nil || t.ended {
		return Principal{}, api.RefuseField(api.Unauthenticated, "authorization",
			"this token is unknown, revoked or replaced; ask an owner for one")
	}
	if t.holder.isPaused() {
		return Principal{}, api.RefuseField(api.Unauthenticated, api.PausedField,
			"this token is paused until %s signs in to the server's pages again, with the rights that it depends on", t.holder.sponsor().name)
	}
	if t.holder.role == api.Agent {
		if err := s.Held(); err != nil {
			return Principal{}, err
		}
	}
	p := s.principalOf(t.holder)
	p.Credential = credential
	return p, nil
}

// Authenticate returns the holder of the token whose secret has this hash.
func (s *State) Authenticate(secretHash string) (Principal, error) {
	return s.Principal(s.credentials.tokenIDs[secretHash])
}

// Named returns the principal of that name, as if it had presented its token.
// It is for the server's own parts, and never for a request.
func (s *State) Named(name string) (Principal, error) {
	return s.Principal(s.accounts.byName[name].tokenID())
}

// activeAgent returns a as an agent that could receive skills, if it is one.
func (s *State) activeAgent(a *account) (Principal, bool) {
	if !a.isActive() || a.role != api.Agent {
		return Principal{}, false
	}
	return s.principalOf(a), true
}

func (s *State) principalOf(a *account) Principal {
	p := Principal{ID: a.id, Name: a.name, Role: a.role, Scopes: a.scopes}
	if a.token != nil {
		p.Ceiling, p.Credential = s.capped(a.ceiling()), a.token.id
	}
	for _, r := range a.otherGroups {
		other := p.primary()
		other.Role, other.Ceiling, other.Scopes = r.role, s.capped(r.ceiling), r.scopes
		p.otherGroups = append(p.otherGroups, other)
	}
	return p
}

// capped holds a level to the user's ceiling as it is now.
func (s *State) capped(level skill.Level) skill.Level { return min(level, s.settings.userCeiling) }

// People names, in order, everyone who has ever been let in as a person.
func (s *State) People(by Principal) (names []string) {
	if s.Authorize(by, ReadActivity, Target{}) != nil {
		return nil
	}
	for name, a := range s.accounts.byName {
		if a.role.IsPerson() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// IsSolo reports whether the server has only ever had one person and one agent, and
// publishes nothing.
func (s *State) IsSolo() bool {
	people, agents := 0, 0
	for _, a := range s.accounts.byName {
		if a.role.IsPerson() {
			people++
		} else if a.role == api.Agent {
			agents++
		}
		if people > 1 || agents > 1 {
			return false
		}
	}
	return !s.HasCatalog()
}
