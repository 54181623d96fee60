package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/schedule"
)

// Queued is a skill with the version that an owner would decide on.
type Queued struct {
	api.Summary
	Version api.Version
}

// Docket is List for an owner who may decide straight from the list.
func (s *State) Docket(by api.Token, q api.Query) (queue []Queued, next string, err error) {
	if err := require(by, "review skills", api.Owner); err != nil {
		return nil, "", err
	}
	page, err := s.List(by, q)
	for _, summary := range page.Skills {
		queue = append(queue, Queued{summary, s.skills[summary.Name].Version(summary.Digest).Version})
	}
	return queue, page.Next, err
}

// Timetable is the triggers of one active version.
type Timetable struct {
	Skill, Digest, Agent string
	Crons                []*schedule.Cron
}

// Timetables lists the triggers that will fire.
func (s *State) Timetables(by api.Token) (all []Timetable, err error) {
	if err := require(by, "see every trigger", api.Owner); err != nil {
		return nil, err
	}
	for name := range s.Scheduled() {
		sk := s.skills[name]
		if _, fires := s.calendarOf(sk); fires {
			all = append(all, Timetable{name, sk.Active.Digest, sk.Agent, slices.Clone(sk.crons)})
		}
	}
	return all, nil
}
