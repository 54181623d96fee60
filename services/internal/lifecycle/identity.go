package lifecycle

import (
	"maps"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// This file says whose rights a token has, and whom it counts as. An account is tied to
// others in two ways, which are both set as it is let in:
//
//	issuer   the person who created its token, or nil if the server or a provider did
//	agentOf  the same person, if it is an agent that they connected as their own
//
// Whoever issues a token has seen its secret, so two things follow from those ties:
//
//	sponsor   whose rights it depends on: it is paused when they lose theirs, and is
//	          held to their ceiling
//	countsAs  who it is, where an approval takes two people
//
// A Principal is an account as one request sees it. One from a provider may be in several
// groups, and may do what any single one of them allows.

// account is what the state keeps of a principal.
type account struct {
	id, name string
	role     api.Role
	scopes   []string
	// token is the latest, whether or not it still works.
	token *token

	issuer, agentOf *account

	// admission is set for a person from the provider. Their primary group gives role,
	// scopes and the token's ceiling, and the rest give otherGroups.
	admission   *events.PersonAdmitted
	otherGroups []rights

	backlog     backlog
	readditions readditions
}

// isActive reports whether a has a token that works. A nil a has none.
func (a *account) isActive() bool { return a.hasToken() && !a.isPaused() }

// hasToken reports whether a has a token that works or is paused.
func (a *account) hasToken() bool { return a != nil && a.token != nil && !a.token.ended }

// tokenID is "" for a nil a.
func (a *account) tokenID() string {
	if a == nil {
		return ""
	}
	return a.token.id
}

func (a *account) is(p Principal) bool { return a.id == p.ID }

// actsFor reports whether a is p, or one of p's own agents.
func (a *account) actsFor(p Principal) bool { return a.is(p) || a.isAgentOf(p) }

// isManagedBy reports whether p may act in a's place, as an owner may for anyone.
func (a *account) isManagedBy(p Principal) bool { return p.Role == api.Owner || a.actsFor(p) }

// descendsFrom reports whether issuer let a in, directly or through others.
func (a *account) descendsFrom(issuer *account) bool {
	return a.issuer != nil && (a.issuer == issuer || a.issuer.descendsFrom(issuer))
}

// isAgentOf reports whether a is one of p's own agents. A nil a is not.
func (a *account) isAgentOf(p Principal) bool { return a != nil && a.agentOf != nil && a.agentOf.is(p) }

// sponsor returns the person whose rights a's token depends on: the one whose agent it
// is, or else one from the provider who let it in, directly or through others. They
// would otherwise keep its rights on leaving. It is nil if there is no such person.
func (a *account) sponsor() *account {
	if a.agentOf != nil {
		return a.agentOf
	}
	issuer := a.issuer
	for issuer != nil && issuer.admission == nil {
		issuer = issuer.issuer
	}
	return issuer
}

// isPaused reports whether a's sponsor could not issue a's token now.
func (a *account) isPaused() bool {
	switch sponsor := a.sponsor(); {
	case sponsor == nil:
		return false
	case !sponsor.isActive():
		return true
	case a.agentOf != nil:
		return sponsor.role == api.Auditor
	default:
		// A lower ceiling would not hold a subscriber back.
		outgrewSponsor := a.role == api.Subscriber && sponsor.ceiling() < a.token.issuedWith
		return sponsor.role != api.Owner || outgrewSponsor
	}
}

// ceiling is that of a's token, held to its sponsor's.
func (a *account) ceiling() skill.Level {
	if sponsor := a.sponsor(); sponsor != nil && a.role != api.Subscriber {
		return min(a.token.ceiling, sponsor.ceiling())
	}
	return a.token.ceiling
}

// countsAs follows the issuers back to the first. It stops short of the built-in owner,
// from whom all people with tokens must come.
func (a *account) countsAs() *account {
	switch {
	case a.agentOf != nil:
		return a.agentOf.countsAs()
	case a.issuer == nil, a.issuer.name == BuiltInOwner && a.issuer.issuer == nil:
		return a
	}
	return a.issuer.countsAs()
}

// samePerson goes by name, so that being revoked and let in again makes nobody new.
func samePerson(a, b *account) bool { return a.countsAs().name == b.countsAs().name }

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
