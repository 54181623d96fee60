package lifecycle

import (
	"github.com/skillbus/skillbus/pkg/api"
)

// Excluded lists the agents that a skill is meant for, and whose ceilings are
// below that of its version v.
func (s *State) Excluded(sk *Skill, v *Version) (excluded []api.Exclusion) {
	meantFor := []*account{sk.holder}
	if sk.Shared {
		meantFor = s.accounts.working()
	}
	for _, a := range meantFor {
		if agent, ok := s.agent(a); ok && v.Level > agent.Ceiling {
			excluded = append(excluded, api.Exclusion{Agent: agent.Name, Ceiling: agent.Ceiling.String(), Loses: sk.deliveredTo(agent) != nil})
		}
	}
	return excluded
}
