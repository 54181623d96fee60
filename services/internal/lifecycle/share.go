package lifecycle

import (
	"cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Share gives a skill to every agent whose ceiling allows it, or takes it back.
func (s *State) Share(by Principal, name string, shared bool) (events.Data, error) {
	sk, err := s.authorizedSkill(by, Share, name, "")
	switch {
	case err != nil:
		return nil, err
	case sk.Shared == shared:
		return nil, nil
	case shared:
		return &events.SkillShared{By: by.Name}, nil
	default:
		return &events.SkillUnshared{By: by.Name}, nil
	}
}

// Assign hands a skill, and its triggers, to an agent.
func (s *State) Assign(by Principal, name, agent string) (events.Data, error) {
	sk, err := s.authorizedSkill(by, Share, name, "")
	if err != nil {
		return nil, err
	}
	level := cmp.Or(sk.Active, sk.Newest).Level
	to := s.accounts.byName[agent]
	if err := s.checkAgent(agent, to, level); err != nil {
		return nil, err
	}
	if sk.holder == to {
		return nil, nil
	}
	return &events.SkillAssigned{Agent: agent, By: by.Name}, nil
}

// checkAgent refuses unless a, the account of that name if there is one, is an
// agent that may be handed a skill of level.
func (s *State) checkAgent(name string, a *account, level skill.Level) error {
	agent, ok := s.activeAgent(a)
	if !ok {
		return api.RefuseField(api.NotFound, "agent", "there is no agent named %q", name)
	}
	if level > agent.Ceiling {
		return api.Refuse(api.Forbidden, "the skill is %s, above the ceiling %s of %s; choose an agent with a higher ceiling",
			level, agent.Ceiling, name)
	}
	return nil
}

func (s *State) setShared(sk *Skill, e events.Event, by string, shared bool) {
	s.deliveryChanged(sk)
	if sk.Shared && !shared {
		sk.departures.unshared = e.Time
	}
	sk.Shared = shared
	sk.addHistory(e, "", EventSummary{By: by})
	s.deliveryChanged(sk)
}

func (s *State) assigned(sk *Skill, e events.Event, data *events.SkillAssigned) {
	s.deliveryChanged(sk)
	sk.departures.add(sk.holder, e.Time)
	sk.Agent, sk.holder, sk.assignedAt = data.Agent, s.accounts.of(data.Agent, e.ID), e.Position
	sk.addHistory(e, "", EventSummary{By: data.By, AssignedTo: data.Agent})
	s.deliveryChanged(sk)
}
