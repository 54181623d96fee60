package lifecycle

import (
	"cmp"
	"errors"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// maxReadditions bounds how often in a day an agent adds what it has had before, since each
// choice is kept for ever. First additions are bounded by the catalogue, and removals by
// the additions.
const maxReadditions = 100

// readditions counts those in the day that began with the first.
type readditions struct {
	until time.Time
	count int
}

// Choose adds a published skill to what an agent receives, or removes it.
func (s *State) Choose(by Principal, name string, c api.Choice, now time.Time) (events.Data, error) {
	agent, err := s.agentToChooseFor(by, c.Agent)
	if err != nil {
		return nil, err
	}
	sk := s.skills[name]
	if sk == nil || !sk.isKnownTo(agent) && !sk.isKnownTo(by) {
		return nil, api.RefuseField(api.NotFound, "catalog", "the catalogue has no skill named %.200q for %s", name, agent.Name)
	}
	if agent.ID != by.ID {
		if err := s.Authorize(by, ChooseFor, Target{Skill: name, Token: agent.Name}); err != nil {
			return nil, err
		}
	}
	if c.Added {
		return s.add(by, agent, sk, now)
	}
	return sk.remove(by, agent)
}

// agentToChooseFor returns the agent whose skills by may choose: itself, or the named one.
func (s *State) agentToChooseFor(by Principal, name string) (Principal, error) {
	if err := s.Authorize(by, Choose, Target{}); err != nil {
		return Principal{}, err
	}
	a := s.accounts.byName[cmp.Or(name, by.Name)]
	agent, ok := s.activeAgent(a)
	switch {
	case ok && a.isManagedBy(by):
		return agent, nil
	case name == "":
		return Principal{}, api.RefuseField(api.Invalid, "chooser", "%s is not an agent; name the agent to choose for", by.Name)
	}
	return Principal{}, api.RefuseField(api.NotFound, "agent", "there is no agent named %.80q that %s may choose for", name, by.Name)
}

// Choosers names the agents whose skills by may choose, in order.
func (s *State) Choosers(by Principal) (names []string) {
	if s.Authorize(by, Choose, Target{}) != nil {
		return nil
	}
	for _, a := range s.accounts.working() {
		if a.role == api.Agent && a.isManagedBy(by) {
			names = append(names, a.name)
		}
	}
	return names
}

// isKnownTo reports whether by may learn that the skill exists.
func (sk *Skill) isKnownTo(by Principal) bool {
	return sk.isOfferedTo(by) || sk.wasAddedBy(by) || sk.newestFor(by) != nil
}

func (sk *Skill) wasAddedBy(agent Principal) bool { return sk.adders()[agent.ID] != nil }

// add records the choice of a shared skill too, so that it stays once it is unshared.
func (s *State) add(by, agent Principal, sk *Skill, now time.Time) (events.Data, error) {
	recent := s.accounts.byName[agent.Name].readditions
	switch received := sk.deliveredTo(agent) != nil && !sk.Project; {
	case received && (sk.wasAddedBy(agent) || sk.published == nil):
		return nil, nil
	case sk.published == nil:
		return nil, api.Refuse(api.Conflict, "%s is not in the catalogue; an owner must publish it first", sk.Name)
	case !sk.isOfferedTo(agent):
		return nil, api.Refuse(api.Conflict, "%s has no approved version within the ceiling %s of %s; ask an owner", sk.Name, agent.Ceiling, agent.Name)
	case sk.isReaddition(agent.ID, by.Role) && recent.count >= maxReadditions && now.Before(recent.until):
		return nil, api.Refuse(api.OverLimit, "%s has added skills back %d times in a day, which is the limit; try again after %s, or ask an owner to add it",
			agent.Name, maxReadditions, recent.until.UTC().Format(time.RFC3339))
	case !received:
		if err := s.checkFolderName(agent, sk); err != nil {
			return nil, err
		}
	}
	return &events.SkillAdded{Agent: agent.Name, By: by.Name}, nil
}

// isReaddition reports whether an addition counts toward maxReadditions, as an owner's does not.
func (sk *Skill) isReaddition(agentID string, chooser api.Role) bool {
	_, hadIt := sk.departures.byPrincipal[agentID]
	return hadIt && chooser != api.Owner
}

func (s *State) countReaddition(sk *Skill, e events.Event, added *events.SkillAdded) {
	agent := s.accounts.of(added.Agent, e.ID)
	if !sk.isReaddition(agent.id, s.accounts.of(added.By, e.ID).role) {
		return
	}
	if !e.Time.Before(agent.readditions.until) {
		agent.readditions = readditions{until: e.Time.Add(24 * time.Hour)}
	}
	agent.readditions.count++
}

// checkFolderName refuses a skill that sync could not install beside the agent's others.
func (s *State) checkFolderName(agent Principal, sk *Skill) error {
	_, bare := skill.SplitName(sk.Name)
	for _, other := range s.withBareName(bare) {
		if other.Project || other.deliveredTo(agent) == nil {
			continue
		}
		remedy := "ask an owner to withdraw that one first"
		if other.installOf(agent) == api.InstallAdded {
			remedy = "remove that one first"
		}
		return api.Refuse(api.Conflict, "%s would clash with %s, which %s already has in the folder %s; %s",
			sk.Name, other.Name, agent.Name, bare, remedy)
	}
	return nil
}

func (sk *Skill) remove(by, agent Principal) (events.Data, error) {
	switch {
	case sk.wasAddedBy(agent):
		return &events.SkillRemoved{Agent: agent.Name, By: by.Name}, nil
	case sk.holder.is(agent):
		return nil, api.Refuse(api.Conflict,
			"%s belongs to %s, and was not added; to be rid of it, an owner must revoke it, or assign it to another agent", sk.Name, agent.Name)
	case sk.Shared:
		return nil, api.Refuse(api.Conflict,
			"%s is shared with every agent, and was not added; to let each choose, an owner must publish it and unshare it", sk.Name)
	}
	return nil, nil
}

// ResolveChoice is Resolve for Choose. Of several skills with the bare name, it
// means the one that can be added, or removed.
func (s *State) ResolveChoice(by Principal, name string, c api.Choice) (string, error) {
	agent, err := s.agentToChooseFor(by, c.Agent)
	if err != nil {
		return "", err
	}
	if sk := s.skills[name]; sk != nil && sk.isKnownTo(agent) {
		return name, nil
	}
	full, err := s.resolve(name, func(sk *Skill) bool { return c.Added && sk.isOfferedTo(agent) || !c.Added && sk.wasAddedBy(agent) })
	if err != nil || full != name {
		return full, err
	}
	return s.resolve(name, func(sk *Skill) bool { return sk.isKnownTo(agent) || sk.isKnownTo(by) })
}

// Chosen answers a choice that Choose accepted.
func (s *State) Chosen(by Principal, name string, c api.Choice) (api.Listing, error) {
	agent, err := s.agentToChooseFor(by, c.Agent)
	if err != nil {
		return api.Listing{}, err
	}
	return s.skills[name].listingFor(agent), nil
}

var errNotPublished = errors.New("chooses a skill that is not published")

// chosen leaves no history, which would grow with the number of agents and name
// them to each other.
func (s *State) chosen(sk *Skill, e events.Event, agent string, added bool) error {
	sk.uncounted++
	if sk.published == nil {
		return errNotPublished
	}
	s.setAdded(sk, e, s.accounts.of(agent, e.ID), added)
	return nil
}

func (s *State) setAdded(sk *Skill, e events.Event, agent *account, added bool) {
	if sk.published.adders == nil {
		sk.published.adders = map[string]*account{}
	}
	if added {
		sk.published.adders[agent.id] = agent
		s.index.insert(addedKey(agent.name), sk)
	} else {
		delete(sk.published.adders, agent.id)
		sk.departures.add(agent, e.Time)
		s.index.remove(addedKey(agent.name), sk)
	}
	s.deliveryChangedFor(agent)
}
