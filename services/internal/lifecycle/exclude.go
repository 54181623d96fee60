package lifecycle

import (
	"maps"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
)

// Excluded lists the agents that a skill is meant for, and whose ceilings are
// below that of its version v.
func (s *State) Excluded(sk *Skill, v *Version) (excluded []api.Exclusion) {
	names := []string{sk.Agent}
	if sk.Shared {
		names = slices.Sorted(maps.Keys(s.credentials.named))
	}
	for _, name := range names {
		agent, ok := s.token(name)
		if ok && agent.Role == api.Agent && v.Level > agent.Ceiling {
			excluded = append(excluded, api.Exclusion{Agent: name, Ceiling: agent.Ceiling.String(), Loses: sk.deliveredTo(agent) != nil})
		}
	}
	return excluded
}

func (s *State) aboveItsAgent(sk *Skill, v *Version) bool {
	agent, ok := s.token(sk.Agent)
	return ok && agent.Role == api.Agent && v.Level > agent.Ceiling
}
