package lifecycle

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
)

// The levels below are capped, so that lowering the user's ceiling leaves no
// skill that nobody may withdraw.

func topLevel(s *State, _ Principal, _ Target) skill.Level { return s.capped(skill.Restricted) }

func tokenLevel(s *State, _ Principal, on Target) skill.Level {
	if a := s.accounts.byName[on.Token]; a != nil {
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
