package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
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

// permits is Authorize for a principal that presents no credential. If none of its
// groups allows the action, the refusal is the primary one's.
func (s *State) permits(by Principal, action Action, on Target) error {
	for _, group := range by.otherGroups {
		if s.groupPermits(group, action, on) == nil {
			return nil
		}
	}
	return s.groupPermits(by.primary(), action, on)
}

func (s *State) groupPermits(by Principal, action Action, on Target) error {
	if !slices.Contains(action.roles, by.Role) {
		remedy := "that needs the token of an " + string(action.roles[0])
		if by.Role.IsPerson() && action.roles[0] == api.Owner {
			remedy = "ask an owner"
		}
		return api.Refuse(api.Forbidden, "%s has the role %s and may not %s; %s", by.Name, by.Role, action.verb, remedy)
	}
	isScoped := by.Role == api.Reviewer && on.Skill != "" && !slices.Contains(action.roles, api.Member)
	if isScoped && !by.oversees(on.Skill) {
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
