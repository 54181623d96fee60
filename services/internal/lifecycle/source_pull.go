package lifecycle

import (
	"cmp"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// A pull is a SourceFetched, an event for each skill that differs from the
// commit, and a SourcePulled. Each rule finds what is already done, so any
// worker may repeat or finish a pull.

// Pull names one pull of a source.
type Pull struct {
	Scope, Commit string
	// Position is Source.Pull, as the worker read it.
	Position uint64
}

// ErrOvertaken refuses the work of a pull after a later one has begun, or the
// source has been removed.
var ErrOvertaken = api.Refuse(api.Conflict, "the source changed while it was being pulled")

func (s *State) sourceOfPull(p Pull) (*Source, error) {
	src := s.Source(p.Scope)
	if src == nil || src.Pull != p.Position {
		return nil, ErrOvertaken
	}
	return src, s.Held()
}

// BeginPull makes a commit the one to pull. The worker must have read
// p.Position before it asked the repository for the commit. That puts pulls in
// the order in which the repository had them, whatever their ancestry.
//
// On a retry, a commit is pulled anew that failed, or of which the
// server refused a skill.
func (s *State) BeginPull(p Pull, retry bool) (events.Data, error) {
	src, err := s.sourceOfPull(p)
	if err != nil {
		return nil, err
	}
	worthRetrying := src.Error != ""
	if src.Pulling == "" {
		worthRetrying = slices.ContainsFunc(src.Problems, func(problem events.SourceProblem) bool { return problem.Refused })
	}
	if cmp.Or(src.Pulling, src.Commit) == p.Commit && (!retry || !worthRetrying) {
		return nil, nil
	}
	return &events.SourceFetched{Scope: p.Scope, Commit: p.Commit}, nil
}

// PullSkill makes a folder of the commit its skill's newest version.
func (s *State) PullSkill(p Pull, path string, d Draft) (events.Data, error) {
	src, err := s.sourceOfPull(p)
	if err != nil {
		return nil, err
	}
	name := skill.JoinName(p.Scope, d.Manifest.Name)
	sk, agent := s.skills[name], src.Agent
	if sk != nil {
		if !sk.fromSource {
			return nil, api.Refuse(api.Conflict, "the name %s is held by %s", name, sk.Agent)
		}
		// What an owner has refused is not offered again until the repository changes it.
		if sk.Newest.Digest == d.Digest && sk.Newest.Standing != api.Withdrawn && sk.deletion == nil {
			return nil, nil
		}
		agent = sk.Agent
	}
	if err := checkCeiling(name, d, src.author.name, s.capped(levelOr(src.Ceiling, skill.Public))); err != nil {
		return nil, err
	}
	created, err := s.newDraft(src.author, agent, sk, d)
	if err != nil {
		return nil, err
	}
	created.Origin = &events.Origin{Repository: src.URL, Commit: p.Commit, Path: path, Pull: p.Position}
	return created, nil
}

// Sourced maps the full name of each skill that a source made in a scope to the
// folder that it was last taken from.
func (s *State) Sourced(scope string) map[string]string {
	folders := map[string]string{}
	for _, sk := range s.byScope[scope] {
		if origin := sk.Newest.Origin; origin != nil {
			folders[sk.Name] = origin.Path
		} else if sk.fromSource {
			folders[sk.Name] = ""
		}
	}
	return folders
}

// DropSkill deals with a skill of Sourced that the commit gave no draft of:
// because it is deleted, or else because its folder has a problem.
func (s *State) DropSkill(p Pull, name string, deleted bool) (events.Data, error) {
	if _, err := s.sourceOfPull(p); err != nil {
		return nil, err
	}
	switch sk := s.skills[name]; {
	case deleted && sk.Active != nil && sk.deletion == nil:
		return &events.SkillDeletedUpstream{Digest: sk.Active.Digest, Commit: p.Commit, Pull: p.Position}, nil
	case sk.Newest.Standing == api.Pending:
		return &events.DraftWithdrawn{Digest: sk.Newest.Digest, Commit: p.Commit, Pull: p.Position}, nil
	}
	return nil, nil
}

// FinishPull records what a pull found, and ends a failure.
func (s *State) FinishPull(p Pull, skills int, problems []events.SourceProblem, problemCount int) (events.Data, error) {
	src, err := s.sourceOfPull(p)
	if err != nil {
		return nil, err
	}
	if src.isSettled() {
		return nil, nil
	}
	return &events.SourcePulled{
		Scope: p.Scope, Commit: p.Commit, Skills: skills,
		Problems: problems[:min(len(problems), events.MaxSourceProblems)], ProblemCount: problemCount,
	}, nil
}

// FailPull records why a source cannot be pulled. A cause may be worded anew at
// every attempt, so only a retry replaces the first.
func (s *State) FailPull(p Pull, cause string, retry bool) (events.Data, error) {
	src, err := s.sourceOfPull(p)
	if err != nil {
		return nil, err
	}
	cause = cutBytes(cause, maxReason)
	if src.Error == cause || src.Error != "" && !retry {
		return nil, nil
	}
	return &events.SourceFailed{Scope: p.Scope, Error: cause}, nil
}

// isOvertaken reports whether an event belongs to a pull that a later one has
// overtaken. An append is conditional on its own skill alone, so a slow worker's
// can still arrive; the fold passes over it.
func (s *State) isOvertaken(e events.Event) bool {
	var pull uint64
	switch data := e.Data.(type) {
	case *events.SkillCreated:
		if data.Origin == nil {
			return false
		}
		pull = data.Origin.Pull
	case *events.DraftWithdrawn:
		pull = data.Pull
	case *events.SkillDeletedUpstream:
		pull = data.Pull
	default:
		return false
	}
	scope, _ := skill.SplitName(e.Subject)
	src := s.sources[scope]
	return src != nil && pull < src.Pull
}

// authorOf returns the account that wrote a draft.
func (s *State) authorOf(e events.Event, created *events.SkillCreated) *account {
	if src := s.SourceOf(e.Subject); src != nil && created.Origin != nil {
		return src.author
	}
	return s.accounts.of(created.Author, e.ID)
}

func (s *State) withdrawDraft(sk *Skill) {
	if sk.Newest.Standing == api.Pending {
		sk.Newest.setStanding(api.Withdrawn)
		s.draftChanged(sk)
	}
}

func (s *State) draftWithdrawn(sk *Skill, e events.Event, data *events.DraftWithdrawn) {
	s.withdrawDraft(sk)
	sk.addHistory(e, data.Digest, EventSummary{Commit: data.Commit})
}
