package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Action is something that only some principals may do.
type Action struct {
	verb  string
	roles []api.Role
	// needs returns the ceiling that the action needs. Nil means any.
	needs func(*State, Principal, Target) skill.Level
}

// Target is what an action is done to: a skill, one of its versions, a token,
// or with no field set the gate as a whole.
type Target struct{ Skill, Digest, Token string }

// The first role of each set is the one that a refusal names.
var (
	owners    = []api.Role{api.Owner}
	agents    = []api.Role{api.Agent}
	deciders  = []api.Role{api.Owner, api.Reviewer}
	auditors  = []api.Role{api.Owner, api.Auditor}
	overseers = []api.Role{api.Owner, api.Reviewer, api.Auditor}
	people    = []api.Role{api.Owner, api.Reviewer, api.Auditor, api.Member}
	authors   = []api.Role{api.Agent, api.Owner, api.Reviewer, api.Member}
	readers   = []api.Role{api.Agent, api.Owner, api.Reviewer, api.Auditor, api.Member}
)

// Who may do what. What a reviewer may do and a member may not, it does only to the
// skills in its scopes.
var (
	ReadSkills     = Action{"read skills", readers, nil}
	ReadRunOutput  = Action{"read a run's output", readers, runLevel}
	Submit         = Action{"submit a draft", authors, draftLevel}
	SubmitForAgent = Action{"submit for another agent", owners, nil}
	Run            = Action{"run skills", agents, nil}

	// Browse covers the queue and the schedule, of the skills that one may see.
	Browse  = Action{"browse the queue", people, nil}
	Review  = Action{"review skills", overseers, nil}
	Approve = Action{"approve", deciders, approvalLevel}
	Grant   = Action{"change a grant", deciders, decisionLevel}
	// Entrust covers approving or widening a grant that opens an agent's data.
	Entrust = Action{"let a skill run unconfined, or with folders or secrets", deciders, agentLevel}
	Refuse  = Action{"reject or revoke", deciders, decisionLevel}
	// Share is not a reviewer's, since it reaches the agents of other teams.
	Share   = Action{"share or assign a skill", owners, sharingLevel}
	Erase   = Action{"erase a version", owners, decisionLevel}
	Rescan  = Action{"rescan", deciders, skillLevel}
	Trigger = Action{"trigger a skill", deciders, runLevel}
	Dismiss = Action{"dismiss a run", deciders, runLevel}

	Publish       = Action{"publish or unpublish a skill", owners, sharingLevel}
	BrowseCatalog = Action{"browse the catalogue", readers, nil}
	Choose        = Action{"add or remove skills", authors, nil}
	// ChooseFor is Choose by a person, for the agent that the target's Token names.
	ChooseFor = Action{"add or remove it for this agent", authors, choiceLevel}

	ReadSources   = Action{"list sources", auditors, nil}
	ManageSources = Action{"add, pull or remove a source", owners, skillLevel}
	Keep          = Action{"keep a skill that its source deleted", deciders, skillLevel}

	SignIn       = Action{"sign in to the review pages", people, nil}
	ListTokens   = Action{"list tokens", auditors, nil}
	ManageTokens = Action{"create tokens", owners, nil}
	// ConnectAgent covers creating, listing and revoking one's own agents.
	ConnectAgent     = Action{"connect an agent", []api.Role{api.Owner, api.Member}, nil}
	CreateSubscriber = Action{"create a subscriber, which reads the events of skills at every level", owners, topLevel}
	RevokeToken      = Action{"revoke a token", owners, tokenLevel}

	ReadFleet = Action{"see the fleet", people, nil}
	Forget    = Action{"forget a machine", owners, tokenLevel}

	ReadEvents = Action{"read events", []api.Role{api.Owner, api.Auditor, api.Subscriber}, nil}
	// ReadActivity covers the events about credentials too.
	ReadActivity = Action{"read the activity", auditors, nil}
	// Inspect covers the events about the server, its problems and destinations,
	// and verifying the store.
	Inspect = Action{"inspect the server", auditors, nil}
	Backup  = Action{"back up the store", owners, topLevel}
	Resume  = Action{"resume the gate", owners, topLevel}
)

// Authorize answers whether a principal may do something. Every rule asks it,
// so a credential that ends while its request is under way does nothing.
func (s *State) Authorize(by Principal, action Action, on Target) error {
	by, err := s.Principal(by.Credential)
	if err != nil {
		return err
	}
	return s.permits(by, action, on)
}

// permits is Authorize for a principal that presents no credential.
func (s *State) permits(by Principal, action Action, on Target) error {
	if len(by.others) > 0 && by.inAnyRole(func(p Principal) bool { return s.permits(p, action, on) == nil }) {
		return nil
	}
	by = by.leading()
	if !slices.Contains(action.roles, by.Role) {
		return api.Refuse(api.Forbidden, "%s has the role %s and may not %s; that needs the token of an %s",
			by.Name, by.Role, action.verb, action.roles[0])
	}
	if by.Role == api.Reviewer && on.Skill != "" && !slices.Contains(action.roles, api.Member) && !by.oversees(on.Skill) {
		return api.Refuse(api.Forbidden, "%.130s is outside your scopes (%s), so you may not %s; ask an owner, or one of its reviewers",
			on.Skill, strings.Join(by.Scopes, ", "), action.verb)
	}
	if action.needs == nil {
		return nil
	}
	if level := action.needs(s, by, on); level > by.Ceiling {
		return api.Refuse(api.Forbidden, "%s counts as %s, above your ceiling %s, so you may not %s; ask an owner with a higher ceiling",
			cmp.Or(on.Skill, on.Token, "the gate as a whole"), level, by.Ceiling, action.verb)
	}
	return nil
}

// The levels below are capped, so that lowering the user's ceiling leaves no
// skill that nobody may withdraw.

func topLevel(s *State, _ Principal, _ Target) skill.Level { return s.capped(skill.Restricted) }

func tokenLevel(s *State, _ Principal, on Target) skill.Level {
	if a := s.accounts.named[on.Token]; a != nil {
		return s.capped(a.ceiling())
	}
	return skill.Public
}

// agentLevel is the ceiling of the agents that a skill goes to.
func agentLevel(s *State, by Principal, on Target) skill.Level {
	if sk := s.skills[on.Skill]; sk != nil && !sk.Shared && sk.published == nil {
		return s.principalOf(sk.holder).Ceiling
	}
	return topLevel(s, by, on)
}

// opensAgentData reports whether a grant reaches data of any level that its
// agent has, whatever the version declares.
func opensAgentData(grant []events.Permission) bool {
	return slices.ContainsFunc(grant, func(p events.Permission) bool {
		return p == policy.Unconfined || p.Kind == events.GrantRead || p.Kind == events.GrantWrite || p.Kind == events.GrantSecret
	})
}

// runLevel is that of what a run of the version, by default the active one, may read.
func runLevel(s *State, _ Principal, on Target) skill.Level {
	sk := s.skills[on.Skill]
	if sk == nil {
		return skill.Public
	}
	v := cmp.Or(sk.Version(on.Digest), sk.Active)
	if v != nil && opensAgentData(v.Grant) {
		return max(s.capped(v.Level), s.principalOf(sk.holder).Ceiling)
	}
	return s.capped(highest(v))
}

// sharingLevel allows for the skill going to any agent.
func sharingLevel(s *State, by Principal, on Target) skill.Level {
	if sk := s.skills[on.Skill]; sk != nil && sk.Active != nil && opensAgentData(sk.Active.Grant) {
		return topLevel(s, by, on)
	}
	return skillLevel(s, by, on)
}

// choiceLevel is that of what the skill may read in the hands of the agent.
func choiceLevel(s *State, by Principal, on Target) skill.Level {
	sk := s.skills[on.Skill]
	if sk == nil || sk.Active == nil {
		return skill.Public
	}
	if opensAgentData(sk.Active.Grant) {
		return tokenLevel(s, by, on)
	}
	// An agent has no version that is above its ceiling.
	return min(sk.Active.Level, tokenLevel(s, by, on))
}

// decisionLevel also counts the active version, which the decision affects.
func decisionLevel(s *State, _ Principal, on Target) skill.Level {
	sk := s.skills[on.Skill]
	if sk == nil {
		return skill.Public
	}
	return s.capped(highest(sk.Version(on.Digest), sk.Active))
}

// approvalLevel is not capped for the version itself: nobody approves one above
// the user's ceiling.
func approvalLevel(s *State, by Principal, on Target) skill.Level {
	return max(decisionLevel(s, by, on), highest(s.skills[on.Skill].Version(on.Digest)))
}

func skillLevel(s *State, _ Principal, on Target) skill.Level {
	sk := s.skills[on.Skill]
	if sk == nil {
		return skill.Public
	}
	return s.capped(highest(sk.current(anyOwner), sk.Active))
}

// draftLevel lets an agent whose own skill has outgrown it propose a version
// that it may have, as long as that displaces no draft above its ceiling.
func draftLevel(s *State, by Principal, on Target) skill.Level {
	sk := s.skills[on.Skill]
	switch {
	case sk == nil || by.oversees(sk.Name) || !sk.holder.actsFor(by):
		return skillLevel(s, by, on)
	case sk.Newest.Standing == api.Pending:
		return s.capped(sk.Newest.Level)
	}
	return skill.Public
}

// highest ignores versions that are nil.
func highest(versions ...*Version) (level skill.Level) {
	for _, v := range versions {
		if v != nil {
			level = max(level, v.Level)
		}
	}
	return level
}
