package lifecycle

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	// maxSources is the most sources that a server polls.
	maxSources    = 200
	maxFollowWait = 365 * 24 * time.Hour
	// sourceRole is that of the author of a source's drafts. No token has it.
	sourceRole api.Role = "source"
)

// Source is the repository of one scope. Outside this package it is read only,
// and only while the State is held.
type Source struct {
	// Source lacks the counts, which describeSource adds.
	api.Source
	// Pull is the position of the last event that overtook the pulls before it: the
	// source's addition, the fetch of a commit, or its removal.
	Pull uint64

	removed bool
	// resumed holds from the end of a hold until the next pull.
	resumed bool
	// stalled is the time of its last SourceStalled.
	stalled time.Time
	// author writes its drafts.
	author *account
	// setBy and with are the principals that By and With name.
	setBy, with *account
	vote        *followVote
}

// isSettled reports whether the skills in the scope are those of the last commit seen.
func (src *Source) isSettled() bool {
	return src.Commit != "" && src.Pulling == "" && src.Error == "" && !src.resumed
}

// Source returns the source of a scope, or nil.
func (s *State) Source(scope string) *Source {
	if src := s.sources[scope]; src != nil && !src.removed {
		return src
	}
	return nil
}

// sourceWith returns a scope's source if it has this repository.
func (s *State) sourceWith(scope string, r events.Repository) *Source {
	if src := s.Source(scope); src != nil && src.Repository == r {
		return src
	}
	return nil
}

// SourceOf returns the source of the skill with this full name, or nil.
func (s *State) SourceOf(name string) *Source {
	scope, _ := skill.SplitName(name)
	return s.Source(scope)
}

// SourceScopes lists the scopes that have a source, in order.
func (s *State) SourceScopes() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.sources)), func(scope string) bool { return s.sources[scope].removed })
}

// AddSource gives a scope to a repository, which the caller has checked.
func (s *State) AddSource(by Principal, r api.SourceRequest) (events.Data, error) {
	if err := s.Authorize(by, ManageSources, Target{}); err != nil {
		return nil, err
	}
	if r.FollowSeconds != nil && (*r.FollowSeconds < 0 || *r.FollowSeconds > int64(maxFollowWait.Seconds())) {
		return nil, api.RefuseField(api.Invalid, "follow_seconds", "the wait before an update is approved must be from 0 seconds to a year")
	}
	if r.Agent != "" && r.Agent != by.Name {
		if err := s.checkAgent(r.Agent, s.accounts.byName[r.Agent], skill.Public); err != nil {
			return nil, err
		}
	}
	src := s.sourceWith(r.Scope, r.Repository)
	if src != nil {
		r.Agent = cmp.Or(r.Agent, src.Agent)
	}
	r.Agent = cmp.Or(r.Agent, by.Name)
	if err := s.checkSourceScope(by, r); err != nil {
		return nil, err
	}
	added := &events.SourceAdded{
		Scope: r.Scope, Repository: r.Repository, Agent: r.Agent, Ceiling: by.Ceiling.String(), FollowSeconds: r.FollowSeconds, By: by.Name,
	}
	if r.FollowSeconds != nil && s.settings.approvers == events.TwoApprovers {
		return s.tallyFollow(by, src, added)
	}
	if src != nil && src.vote == nil && src.hasSettings(by, r) {
		return nil, nil
	}
	return added, nil
}

func (src *Source) hasSettings(by Principal, r api.SourceRequest) bool {
	wait, followed := r.Follow()
	formerWait, wasFollowed := src.Follow()
	return src.setBy.is(by) && src.Ceiling == by.Ceiling.String() && src.Agent == r.Agent && wait == formerWait && followed == wasFollowed
}

// checkSourceScope keeps a source from taking what is another's.
func (s *State) checkSourceScope(by Principal, r api.SourceRequest) error {
	if err := checkScopeName(r.Scope); err != nil {
		return err
	}
	src := s.Source(r.Scope)
	switch a := s.accounts.byName[r.Scope]; {
	// A source that has given nothing may be mistyped, and the next attempt replaces it.
	case src != nil && src.Repository != r.Repository && len(s.byScope[r.Scope]) > 0:
		return api.RefuseField(api.Conflict, "scope",
			"the scope %s already has the source %s; give just that to change its settings, or remove it first, or choose another scope",
			r.Scope, src.Describe())
	case src == nil && a != nil && hasOwnScope(a.role):
		return api.RefuseField(api.Conflict, "scope", "the scope %s is kept for the holder of that name; choose another", r.Scope)
	case src == nil && len(s.SourceScopes()) >= maxSources:
		return api.Refuse(api.OverLimit, "there are %d sources, which is the limit; remove one first", maxSources)
	}
	for _, sk := range s.byScope[r.Scope] {
		if src == nil && !sk.isSourced() {
			return api.RefuseField(api.Conflict, "scope",
				"the scope %s holds %s, which came from no source; choose another scope", r.Scope, sk.Name)
		}
	}
	return s.checkSourceSkills(by, r.Scope)
}

// checkSourceSkills refuses unless by may change every skill in a scope.
func (s *State) checkSourceSkills(by Principal, scope string) error {
	for _, sk := range s.byScope[scope] {
		if err := s.Authorize(by, ManageSources, Target{Skill: sk.Name}); err != nil {
			return err
		}
	}
	return nil
}

// isSourced reports whether a source began the skill, and nobody's own work on
// it is active or waiting.
func (sk *Skill) isSourced() bool {
	isOwnWork := func(v *Version) bool {
		return v != nil && v.Origin == nil && (v.Standing == api.Active || v.Standing == api.Pending)
	}
	return sk.fromSource && !isOwnWork(sk.Active) && !isOwnWork(sk.Newest)
}

// RemoveSource ends a source.
func (s *State) RemoveSource(by Principal, scope string) (events.Data, error) {
	if _, err := s.findSource(by, ManageSources, scope); err != nil {
		return nil, err
	}
	if err := s.checkSourceSkills(by, scope); err != nil {
		return nil, err
	}
	return &events.SourceRemoved{Scope: scope, By: by.Name}, nil
}

func (s *State) findSource(by Principal, action Action, scope string) (*Source, error) {
	if err := s.Authorize(by, action, Target{}); err != nil {
		return nil, err
	}
	if src := s.Source(scope); src != nil {
		return src, nil
	}
	return nil, api.RefuseField(api.NotFound, "source", "there is no source named %.80q", scope)
}

func (s *State) applyToSources(e events.Event) {
	switch data := e.Data.(type) {
	case *events.SourceAdded:
		s.sourceAdded(e, data)
	case *events.FollowProposed:
		s.followProposed(e, data)
	case *events.SourceRemoved:
		s.sourceRemoved(e, data)
	case *events.SourceFetched:
		if src := s.Source(data.Scope); src != nil {
			src.Pull, src.Pulling, src.Error, src.FailingSince = e.Position, data.Commit, "", time.Time{}
		}
	case *events.SourcePulled:
		if src := s.Source(data.Scope); src != nil {
			src.Commit, src.Pulled, src.Pulling, src.Error, src.FailingSince = data.Commit, e.Time, "", "", time.Time{}
			src.Skills, src.Problems, src.ProblemCount = data.Skills, data.Problems, data.ProblemCount
			if src.resumed {
				s.pulledAfterHold(src)
			}
		}
	case *events.SourceFailed:
		if src := s.Source(data.Scope); src != nil {
			src.Error, src.FailingSince = data.Error, cmp.Or(src.FailingSince, e.Time)
		}
	case *events.SourceStalled:
		s.sourceStalled(e, data)
	case *events.GateResumed:
		for _, src := range s.sources {
			src.resumed = true
		}
	}
}

// pulledAfterHold leaves to a person what a source has after a hold, since the log may have
// lost a rejection of it.
func (s *State) pulledAfterHold(src *Source) {
	src.resumed = false
	for _, sk := range s.byScope[src.Scope] {
		sk.mayBeOverruled = sk.mayBeOverruled || sk.Newest.Standing == api.Pending
	}
}

func (s *State) sourceAdded(e events.Event, added *events.SourceAdded) {
	src := s.sourceWith(added.Scope, added.Repository)
	if src == nil {
		// No token's name has a colon.
		src = &Source{Pull: e.Position, author: &account{id: e.ID, name: "source:" + added.Scope, role: sourceRole}}
		s.sources[added.Scope] = src
	}
	src.SourceRequest = api.SourceRequest{
		Scope: added.Scope, Repository: added.Repository, Agent: added.Agent, FollowSeconds: added.FollowSeconds,
	}
	src.Ceiling, src.By, src.Added, src.setBy = added.Ceiling, added.By, e.Time, s.accounts.of(added.By, e.ID)
	src.With, src.with, src.vote = added.With, s.accounts.byName[added.With], nil
}

func (s *State) sourceRemoved(e events.Event, removed *events.SourceRemoved) {
	if src := s.Source(removed.Scope); src != nil {
		src.Pull, src.removed = e.Position, true
	}
	for _, sk := range s.byScope[removed.Scope] {
		sk.deletion = nil
		if sk.Newest.Standing != api.Pending || sk.Newest.Origin == nil {
			continue
		}
		before := sk.indexKey()
		s.withdrawDraft(sk)
		sk.addHistory(e, sk.Newest.Digest, EventSummary{By: removed.By})
		s.scans.recount(sk)
		s.index.move(sk, before)
	}
}
