package lifecycle

import (
	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// followVote is a FollowProposed. Any later change to its source ends it.
type followVote struct {
	*events.FollowProposed
	voter *account
}

// tallyFollow is tally for following a source, where that takes two owners. src is
// nil for a new source.
func (s *State) tallyFollow(by Principal, src *Source, added *events.SourceAdded) (events.Data, error) {
	voter := s.accounts.byName[by.Name]
	if !s.mayFollow(voter) {
		return nil, api.Refuse(api.Forbidden, "your approval does not count, since your token goes back to %s, who is no longer let in; "+
			"ask another owner", voter.countsAs().name)
	}
	proposal := &events.FollowProposed{SourceAdded: *added}
	if src == nil {
		return proposal, nil
	}
	isAsked := func(agent string, seconds *int64) bool {
		return agent == added.Agent && seconds != nil && *seconds == *added.FollowSeconds
	}
	first := s.standingFollowVote(src)
	switch {
	case s.followStopped(src) == "" && (src.with == voter || src.setBy == voter) && isAsked(src.Agent, src.FollowSeconds):
		return nil, nil
	case first == nil || !isAsked(first.Agent, first.FollowSeconds):
		return proposal, nil
	case first.voter == voter:
		return nil, nil
	case samePerson(first.voter, voter):
		return nil, refuseSamePerson(first.voter, voter)
	}
	added.With, added.Ceiling = first.By, min(by.Ceiling, levelOr(first.Ceiling, skill.Public)).String()
	return added, nil
}

func (s *State) mayFollow(a *account) bool {
	return a.role.IsPerson() && a.isActive() && a.countsAs().isActive() && s.permits(s.principalOf(a), ManageSources, Target{}) == nil
}

func (s *State) standingFollowVote(src *Source) *followVote {
	if src.vote != nil && s.settings.approvers == events.TwoApprovers && s.mayFollow(src.vote.voter) {
		return src.vote
	}
	return nil
}

func (s *State) describeFollowVote(src *Source) *api.FollowVote {
	cast := s.standingFollowVote(src)
	if cast == nil {
		return nil
	}
	return &api.FollowVote{By: cast.By, Agent: cast.Agent, FollowSeconds: *cast.FollowSeconds, TooFewApprovers: !s.hasTwoEligible(s.mayFollow)}
}

func (s *State) followProposed(e events.Event, proposed *events.FollowProposed) {
	if s.sourceWith(proposed.Scope, proposed.Repository) == nil {
		unfollowed := proposed.SourceAdded
		unfollowed.FollowSeconds = nil
		s.sourceAdded(e, &unfollowed)
	}
	if proposed.FollowSeconds != nil {
		s.Source(proposed.Scope).vote = &followVote{proposed, s.accounts.of(proposed.By, e.ID)}
	}
}
