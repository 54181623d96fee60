package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/schedule"
)

// Timetable is the triggers of one active version.
type Timetable struct {
	Skill, Digest, Agent string
	// Unassigned and Withheld say why the triggers wake nobody, and Damaged that they do not fire.
	Unassigned, Withheld, Damaged bool
	Crons                         []*schedule.Cron
}

// Timetables lists the triggers of the active versions, whether or not the gate is held.
func (s *State) Timetables(by Principal) (all []Timetable, err error) {
	if err := s.Authorize(by, Browse, Target{}); err != nil {
		return nil, err
	}
	for name := range s.Scheduled() {
		sk := s.skills[name]
		if sk.canSee(by, sk.Active) {
			agent, assigned := s.activeAgent(sk.holder)
			all = append(all, Timetable{
				Skill: name, Digest: sk.Active.Digest, Agent: sk.Agent, Crons: slices.Clone(sk.crons),
				Unassigned: !assigned, Withheld: assigned && sk.Active.Level > agent.Ceiling, Damaged: sk.Damage != "",
			})
		}
	}
	return all, nil
}
