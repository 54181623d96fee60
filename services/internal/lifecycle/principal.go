package lifecycle

import (
	"maps"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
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
	otherGroups []Principal
}

// account is what the state keeps of a principal.
type account struct {
	id, name string
	role     api.Role
	scopes   []string
	// agentOf is whose agent this is. It is nil for an agent that is nobody's own.
	agentOf *account
	// admission is set for a person from the provider, whose further groups give otherRights.
	admission   *events.PersonAdmitted
	otherGroups []rights
	// token is the latest, whether or not it still works.
	token *token
	// issuer is the owner who let the principal in, or nil if the server did.
	issuer      *account
	backlog     backlog
	readditions readditions
}

// accounts folds the names that events carry into principals.
//
// A name that is given a new token while its old one works stays the same
// principal. After a revocation so does an agent or a subscriber, whose skills
// and consumer wait for it. A person does not: the name may now be another's.
type accounts struct {
	// byName holds the account that last had a token of each name.
	byName        map[string]*account
	byNameAndRole map[nameAndRole]*account
	// byIdentity holds those from a provider. Their names are theirs for good.
	byIdentity map[Identity]*account
}

type nameAndRole struct {
	name string
	role api.Role
}

// forToken returns the account that a new token belongs to.
func (all accounts) forToken(eventID string, created *events.TokenCreated) *account {
	key, issuer := nameAndRole{created.Token, api.Role(created.Role)}, all.byName[created.By]
	a := all.byNameAndRole[key]
	if a == nil || a.role.IsPerson() && !a.isActive() {
		a = &account{id: eventID, name: key.name, role: key.role}
	}
	if !a.isActive() {
		a.issuer, a.agentOf = issuer, nil
	}
	all.byName[key.name], all.byNameAndRole[key] = a, a
	return a
}

// of returns the account that an event means by a name. A log that has lost the
// name's token still has its skills, which then wait for an agent of that name.
func (all accounts) of(name, eventID string) *account {
	if a := all.byName[name]; a != nil {
		return a
	}
	key := nameAndRole{name, api.Agent}
	if all.byNameAndRole[key] == nil {
		all.byNameAndRole[key] = &account{id: eventID, name: name, role: api.Agent}
	}
	return all.byNameAndRole[key]
}

// working lists the accounts that have a working token, in order of name.
func (all accounts) working() []*account {
	return slices.DeleteFunc(all.withTokens(), (*account).isPaused)
}

// withTokens also lists those whose token is paused.
func (all accounts) withTokens() (list []*account) {
	for _, name := range slices.Sorted(maps.Keys(all.byName)) {
		if a := all.byName[name]; a.hasToken() {
			list = append(list, a)
		}
	}
	return list
}

// isActive reports whether a has a token that works. A nil a has none.
func (a *account) isActive() bool { return a.hasToken() && !a.isPaused() }

// hasToken is active for a token that may be paused.
func (a *account) hasToken() bool { return a != nil && a.token != nil && !a.token.ended }

func (a *account) is(p Principal) bool { return a.id == p.ID }

// actsFor reports whether a is p, or one of p's own agents.
func (a *account) actsFor(p Principal) bool { return a.is(p) || a.isAgentOf(p) }

// descendsFrom reports whether issuer let a in, directly or through others.
func (a *account) descendsFrom(issuer *account) bool {
	return a.issuer != nil && (a.issuer == issuer || a.issuer.descendsFrom(issuer))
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
			"this token is paused, since %s has lost the rights that it depends on; it works again when they sign in and have them", t.holder.sponsor().name)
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
	if a := s.accounts.byName[name]; a != nil {
		return s.Principal(a.token.id)
	}
	return s.Principal("")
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
		p.otherGroups = append(p.otherGroups, Principal{ID: a.id, Name: a.name, Role: r.role, Ceiling: s.capped(r.ceiling), Scopes: r.scopes, Credential: p.Credential})
	}
	return p
}

// capped holds a level to the user's ceiling as it is now.
func (s *State) capped(level skill.Level) skill.Level { return min(level, s.settings.userCeiling) }
