package lifecycle

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// Keep settles a skill's deletion upstream without revoking it.
func (s *State) Keep(by Principal, name string) (events.Data, error) {
	sk, err := s.authorizedSkill(by, Keep, name, "")
	switch {
	case err != nil:
		return nil, err
	case sk.Deletion() == nil:
		return nil, api.Refuse(api.Conflict, "%s is not an active skill that its source has deleted, so there is nothing to keep", name)
	case !sk.deletion.Undecided():
		return nil, nil
	}
	return &events.SkillKept{By: by.Name}, nil
}

// Deletion is nil unless the skill is active and its source has lost it.
func (sk *Skill) Deletion() *api.Deletion {
	if sk.Active == nil {
		return nil
	}
	return sk.deletion
}

// DeletedUpstream lists, by name, the skills that wait for by to revoke or keep them.
func (s *State) DeletedUpstream(by Principal) (skills []api.Summary) {
	for _, sk := range s.undecidedDeletions() {
		if s.Authorize(by, Keep, Target{Skill: sk.Name}) == nil {
			skills = append(skills, s.summary(by, sk, sk.Active))
		}
	}
	slices.SortFunc(skills, func(a, b api.Summary) int { return strings.Compare(a.Name, b.Name) })
	return skills
}

func (s *State) undecidedDeletions() (skills []*Skill) {
	for scope := range s.sources {
		for _, sk := range s.byScope[scope] {
			if sk.Deletion().Undecided() {
				skills = append(skills, sk)
			}
		}
	}
	return skills
}

func (s *State) deletedUpstream(sk *Skill, e events.Event, data *events.SkillDeletedUpstream) {
	s.withdrawDraft(sk)
	sk.deletion = &api.Deletion{Commit: data.Commit, Time: e.Time}
	sk.addHistory(e, data.Digest, EventSummary{Commit: data.Commit})
}

func (sk *Skill) kept(e events.Event, data *events.SkillKept) {
	// A Deletion is handed to readers, so it is replaced rather than changed.
	if d := sk.deletion; d != nil {
		sk.deletion = &api.Deletion{Commit: d.Commit, Time: d.Time, KeptBy: data.By}
	}
	sk.addHistory(e, "", EventSummary{By: data.By})
}
