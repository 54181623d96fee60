package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// The tokens that the server issues itself. Their ceiling is the user's,
// whatever that is set to.
const (
	BuiltInOwner = "owner"
	DefaultAgent = "agent"
)

var builtInRoles = map[string]api.Role{BuiltInOwner: api.Owner, DefaultAgent: api.Agent}

// CreateToken issues a token for the secret with this hash.
func (s *State) CreateToken(by Principal, r api.TokenRequest, secretHash string) (events.Data, error) {
	isOwnAgent := r.Role == api.Agent && by.Role.IsPerson() && (r.Own || by.Role != api.Owner)
	action := ManageTokens
	if r.Role == api.Subscriber {
		action = CreateSubscriber
	} else if isOwnAgent {
		action = ConnectAgent
	}
	if err := s.Authorize(by, action, Target{}); err != nil {
		return nil, err
	}
	if s.credentials.tokenIDs[secretHash] != "" {
		return nil, nil
	}
	ceiling := *cmp.Or(r.Ceiling, &by.Ceiling)
	if err := cmp.Or(s.checkTokenName(r), checkTokenRights(by, r, ceiling), checkScopes(r.Role, r.Scopes)); err != nil {
		return nil, err
	}
	created := events.TokenCreated{Token: r.Name, Role: string(r.Role), Ceiling: ceiling.String(), By: by.Name}
	if isOwnAgent {
		if err := s.checkOwnAgent(by, r.Name); err != nil {
			return nil, err
		}
		return &events.AgentConnected{TokenCreated: created}, nil
	}
	if r.Role.IsPerson() && r.Role != api.Owner {
		return &events.TeamTokenCreated{TokenCreated: created, Scopes: slices.Compact(slices.Sorted(slices.Values(r.Scopes)))}, nil
	}
	return &created, nil
}

// checkTokenName refuses a name that a token of the requested role cannot have.
func (s *State) checkTokenName(r api.TokenRequest) error {
	folded, err := skill.FoldName(r.Name)
	reservedFor, reserved := builtInRoles[r.Name]
	switch holder := s.accounts.byName[r.Name]; {
	case err != nil || folded != r.Name:
		return api.Refuse(api.Invalid, "%.80q is not a token name; use 1 to 64 lowercase ASCII letters, digits and single hyphens", r.Name)
	case !r.Role.IsPerson() && r.Role != api.Agent && r.Role != api.Subscriber:
		return api.Refuse(api.Invalid, "%.80q is not a role; use agent, owner, reviewer, auditor, member or subscriber", r.Role)
	case reserved && r.Role != reservedFor:
		return api.Refuse(api.Invalid, "the name %s is kept for the built-in %s; choose another", r.Name, reservedFor)
	case hasOwnScope(r.Role) && s.Source(r.Name) != nil:
		return api.Refuse(api.Conflict, "%s is the scope of a source, and this %s needs that of its own name; choose another", r.Name, r.Role)
	case holder != nil && holder.admission != nil:
		return api.Refuse(api.Conflict, "%s is a person who signs in at the identity provider; choose another name", r.Name)
	case holder.hasToken():
		return api.Refuse(api.Conflict, "there is already a token named %s; choose another name, or revoke that one first", r.Name)
	}
	return nil
}

func checkTokenRights(by Principal, r api.TokenRequest, ceiling skill.Level) error {
	switch {
	case r.Own && r.Role != api.Agent:
		return api.RefuseField(api.Invalid, "own", "only an agent can be one's own; leave that out for the role %s", r.Role)
	case ceiling > by.Ceiling:
		return api.Refuse(api.Forbidden, "the ceiling %s is above yours, %s; choose a lower one, or raise user_ceiling in skillbus.yaml",
			ceiling, by.Ceiling)
	case r.Role == api.Subscriber && ceiling < by.Ceiling:
		return api.RefuseField(api.Invalid, "ceiling",
			"a subscriber reads the events of skills at every level, so it cannot have the ceiling %s; leave the ceiling out", ceiling)
	}
	return nil
}

// IssueBuiltIn makes a secret the token of BuiltInOwner or DefaultAgent, in
// place of any other. A secret that the log has seen before is left as it is,
// so a restart does not bring a revoked one back.
func (s *State) IssueBuiltIn(name, secretHash string) (events.Data, error) {
	if s.credentials.tokenIDs[secretHash] != "" {
		return nil, nil
	}
	return &events.TokenCreated{Token: name, Role: string(builtInRoles[name]), Ceiling: skill.Restricted.String()}, nil
}

// NeedsDefaultAgent reports whether the server should issue DefaultAgent's
// token: if there has been none, or to replace a lost one that it issued itself
// and no owner has revoked.
func (s *State) NeedsDefaultAgent(lost bool) bool {
	a := s.accounts.byName[DefaultAgent]
	return a == nil || lost && a.isActive() && a.token.by == ""
}

// RevokeToken ends a token and its sessions. Given the token's ID, it leaves a
// later one of the same name alone.
func (s *State) RevokeToken(by Principal, name, id string) (events.Data, error) {
	if err := s.MayRevoke(by, name); err != nil {
		return nil, err
	}
	switch a := s.accounts.byName[name]; {
	case a == nil:
		return nil, api.RefuseField(api.NotFound, "token", "there is no token named %.80q", name)
	case !a.hasToken():
		return nil, nil
	case id != "" && id != a.token.id:
		return nil, api.Refuse(api.Conflict,
			"%s has a newer token than the one that was shown, so nothing was revoked; look at the list again", name)
	}
	return &events.TokenRevoked{Token: name, By: by.Name}, nil
}

// MayRevoke is Authorize for revoking the token of a name.
func (s *State) MayRevoke(by Principal, name string) error {
	if s.accounts.byName[name].isAgentOf(by) {
		return s.Authorize(by, ConnectAgent, Target{})
	}
	return s.Authorize(by, RevokeToken, Target{Token: name})
}

// Revocation describes the last token of a name, and the working or paused tokens
// that go back to its holder.
func (s *State) Revocation(name string) api.Revocation {
	revoked := s.accounts.byName[name]
	revocation := api.Revocation{Token: s.describeToken(revoked.token), Issued: []api.Token{}}
	for _, a := range s.accounts.withTokens() {
		if a.descendsFrom(revoked) {
			revocation.Issued = append(revocation.Issued, s.describeToken(a.token))
		}
	}
	return revocation
}

// Tokens lists by name the tokens that work or are paused: all of them, or to one who
// may not see those, their own and their agents'.
func (s *State) Tokens(by Principal) ([]api.Token, error) {
	refusal := s.Authorize(by, ListTokens, Target{})
	if refusal != nil && s.Authorize(by, ConnectAgent, Target{}) != nil {
		return nil, refusal
	}
	tokens := []api.Token{}
	for _, a := range s.accounts.withTokens() {
		if refusal == nil || a.actsFor(by) {
			tokens = append(tokens, s.describeToken(a.token))
		}
	}
	return tokens, nil
}

// Token describes the token that a credential is or stands for, even if it has
// been revoked.
func (s *State) Token(credential string) api.Token {
	if t := s.credentials.byID[credential]; t != nil {
		return s.describeToken(t)
	}
	return api.Token{}
}

// HasEnded reports whether the token with this ID has been revoked or replaced.
func (s *State) HasEnded(id string) bool {
	t := s.credentials.byID[id]
	return t == nil || t.ended
}

// TokenOf is Token for the secret with this hash.
func (s *State) TokenOf(secretHash string) api.Token {
	return s.Token(s.credentials.tokenIDs[secretHash])
}

func (s *State) describeToken(t *token) api.Token {
	a := t.holder
	described := api.Token{
		ID: t.id, Principal: a.id, Name: a.name, Role: a.role, Scopes: a.scopes,
		Ceiling: s.capped(min(t.ceiling, a.ceiling())), Created: t.created, By: t.by,
	}
	if a.agentOf != nil {
		described.Person = a.agentOf.name
	}
	if self := a.countsAs(); self != a && a.role.Decides() && s.mayNeedTwo() {
		described.CountsAs = self.name
	}
	if a.admission != nil {
		described.Account = &api.Account{Subject: a.admission.Subject, DisplayName: a.admission.DisplayName, Groups: a.admission.Groups}
	}
	if a.isPaused() {
		described.PausedBy = a.sponsor().name
	} else if a.issuer != nil && !a.issuer.isActive() {
		described.RevokedIssuer = a.issuer.name
	}
	return described
}

// HasOwner reports whether any owner's token works.
func (s *State) HasOwner() bool {
	return slices.ContainsFunc(s.accounts.working(), func(a *account) bool { return a.role == api.Owner })
}

// SubscribersRevokedBefore names the subscribers that have had no token since a time.
func (s *State) SubscribersRevokedBefore(t time.Time) (names []string) {
	for _, a := range s.accounts.byNameAndRole {
		if a.role == api.Subscriber && !a.hasToken() && a.token.endedAt.Before(t) {
			names = append(names, a.name)
		}
	}
	return names
}

// maxOwnAgents bounds the names and connections that one person can take.
const maxOwnAgents = 20

// checkOwnAgent refuses a name that would give a person's agent what is another's.
func (s *State) checkOwnAgent(by Principal, name string) error {
	former := s.accounts.byNameAndRole[nameAndRole{name, api.Agent}]
	wasUsed := name == DefaultAgent || former != nil || s.accounts.byName[name] != nil || s.isScopeInUse(name)
	if wasUsed && !former.isAgentOf(by) {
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

const maxScopes = 100

// checkScopes refuses scopes that a principal of this role cannot have.
func checkScopes(role api.Role, scopes []string) error {
	if len(scopes) > 0 && role != api.Reviewer {
		return api.RefuseField(api.Invalid, "scopes", "only a reviewer has scopes; leave them out for the role %s", role)
	}
	if len(scopes) > maxScopes {
		return api.RefuseField(api.OverLimit, "scopes", "a reviewer may have %d scopes; with none, it has them all", maxScopes)
	}
	for _, scope := range scopes {
		if err := checkScopeName(scope); err != nil {
			return err
		}
	}
	return nil
}
