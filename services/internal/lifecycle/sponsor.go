package lifecycle

import (
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// maxOwnAgents bounds the names and connections that one person can take.
const maxOwnAgents = 20

// sponsor returns the person whose rights a's token depends on: the one whose agent it
// is, or else one from the provider who let it in, directly or through others. Whoever
// issues a token has seen its secret, and would otherwise keep its rights on leaving.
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
		return sponsor.role != api.Owner || a.role == api.Subscriber && sponsor.ceiling() < a.token.issuedWith
	}
}

// ceiling is that of a's token, held to its sponsor's.
func (a *account) ceiling() skill.Level {
	if sponsor := a.sponsor(); sponsor != nil && a.role != api.Subscriber {
		return min(a.token.ceiling, sponsor.ceiling())
	}
	return a.token.ceiling
}

// checkOwnAgent refuses a name that would give a person's agent what is another's.
func (s *State) checkOwnAgent(by Principal, name string) error {
	former := s.accounts.byNameAndRole[nameAndRole{name, api.Agent}]
	if !former.isAgentOf(by) && (name == DefaultAgent || former != nil || s.accounts.byName[name] != nil || s.isScopeInUse(name)) {
		return api.Refuse(api.Conflict, "the name %s is taken; choose another", name)
	}
	agents := 0
	for _, a := range s.accounts.byName {
		if a.hasToken() && a.isAgentOf(by) {
			agents++
		}
	}
	if agents >= maxOwnAgents {
		return api.Refuse(api.OverLimit, "%s has %d agents, which is the limit; revoke one first", by.Name, agents)
	}
	return nil
}

// isAgentOf reports whether a is one of p's own agents. A nil a is not.
func (a *account) isAgentOf(p Principal) bool { return a != nil && a.agentOf != nil && a.agentOf.is(p) }

// touchDependents follows a change to a person's rights, which are also their agents'.
func (s *State) touchDependents(person *account) {
	if person == nil || person.role == api.Agent {
		return
	}
	for _, a := range s.accounts.byName {
		if a.sponsor() != nil && a.descendsFrom(person) {
			s.touchAgent(a)
		}
	}
}
