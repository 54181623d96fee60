package lifecycle

import (
	"maps"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// vote is a VoteCast. It is kept after it has ended, to answer a repeat.
type vote struct {
	api.Vote
	id, scan string
	voter    *account
	// ended says that a later event has made the vote lapse, or else completed it.
	ended, completed bool
}

// isStanding reports whether a vote waits for a second person.
func (s *State) isStanding(sk *Skill, cast *vote) bool {
	v := sk.Version(cast.Digest)
	return !cast.ended && cast.scan == v.Scan && cast.Rollback == v.Rollback && s.Approvers(v) == 2 &&
		s.isEligible(cast.voter, sk, v, cast.Grant)
}

// VoteStands reports whether the vote with this decision ID still waits.
func (s *State) VoteStands(sk *Skill, id string) bool {
	cast := sk.vote(id)
	return cast != nil && s.isStanding(sk, cast)
}

// standingVotes returns the votes that wait on v, oldest first.
func (s *State) standingVotes(sk *Skill, v *Version) (votes []*vote) {
	for _, cast := range sk.votes {
		if cast.Digest == v.Digest && s.isStanding(sk, cast) {
			votes = append(votes, cast)
		}
	}
	return votes
}

func (cast *vote) isFor(verb api.Verb, grant []events.Permission) bool {
	return cast.Verb == verb && sameGrant(cast.Grant, grant)
}

// tally says what by's decision to give v a grant comes to. It has an endorsement if
// it takes effect. Otherwise newVote is the vote to append, or nil if by has cast that
// very vote.
func (s *State) tally(by Principal, sk *Skill, v *Version, d api.Decision, grant []events.Permission) (
	endorsement *events.Endorsement, newVote events.Data, err error,
) {
	alone := &events.Endorsement{Note: d.Note}
	settles := d.Verb == api.Approve && sk.approvable(v)
	if !settles && isWithin(grant, v.Grant) {
		return alone, nil, nil
	}
	voter := s.accounts.byName[by.Name]
	if err := s.checkApprovalCounts(voter, sk, v); err != nil {
		return nil, nil, err
	}
	if s.Approvers(v) == 1 {
		return alone, nil, nil
	}
	agreeing := slices.DeleteFunc(s.standingVotes(sk, v), func(cast *vote) bool { return !cast.isFor(d.Verb, grant) })
	for _, cast := range agreeing {
		switch {
		case !samePerson(cast.voter, voter):
			return &events.Endorsement{With: cast.By, Note: d.Note}, nil, nil
		case cast.voter != voter:
			return nil, nil, refuseSamePerson(cast.voter, voter)
		case d.Note == "" || d.Note == cast.Note:
			return nil, nil, nil
		}
	}
	return nil, &events.VoteCast{
		Decision: events.Decision{ID: d.ID, Digest: v.Digest, By: by.Name}, Verb: string(d.Verb), Scan: v.Scan,
		Grant: append([]events.Permission{}, grant...), Rollback: v.Rollback, Note: d.Note,
	}, nil
}

func refuseSamePerson(first, second *account) error {
	return api.Refuse(api.Forbidden, "%s has already approved this, and you count as one person, since both tokens go back to %s; ask another",
		first.name, second.countsAs().name)
}

func (sk *Skill) vote(id string) *vote {
	for _, cast := range sk.votes {
		if cast.id == id {
			return cast
		}
	}
	return nil
}

// checkRepeatedVote refuses a decision that has a vote's ID, unless it is that
// vote again and the vote has not lapsed.
func (s *State) checkRepeatedVote(by Principal, sk *Skill, cast *vote, d api.Decision) error {
	switch {
	case cast.By != by.Name:
		return api.Refuse(api.Conflict, "this decision is stale: %s has approved it meanwhile; review it as it is now", cast.By)
	case cast.Verb != d.Verb || cast.Digest != d.Digest:
		return refuseTakenID(sk, d)
	case !cast.completed && !s.isStanding(sk, cast):
		return api.Refuse(api.Conflict, "this approval has lapsed before a second person agreed; review %s as it is now", sk.Name)
	}
	return nil
}

// voteFor returns the vote that answers a decision: the one with its ID, or by's
// standing vote for the same thing. It is nil if there is none.
func (s *State) voteFor(by Principal, sk *Skill, d api.Decision) *vote {
	if cast := sk.vote(d.ID); cast != nil {
		return cast
	}
	v := sk.Version(d.Digest)
	for _, cast := range s.standingVotes(sk, v) {
		if grant, err := s.editedGrant(by, sk, v, d); err == nil && cast.voter.is(by) && cast.isFor(d.Verb, grant) {
			return cast
		}
	}
	return nil
}

func (s *State) voteOutcome(sk *Skill, cast *vote) api.Outcome {
	return api.Outcome{
		Name: sk.Name, Decision: cast.id, Verb: cast.Verb, Digest: cast.Digest, By: cast.By, Time: cast.Time,
		AwaitsSecond:    !cast.completed,
		TooFewApprovers: !cast.completed && s.TooFewApprovers(sk, sk.Version(cast.Digest), cast.Grant),
	}
}

// votesSeenBy describes the standing votes on the versions that by oversees, holds or wrote.
func (s *State) votesSeenBy(by Principal, sk *Skill) (votes []api.Vote) {
	for _, cast := range sk.votes {
		v := sk.Version(cast.Digest)
		concerns := by.oversees(sk.Name) || sk.holder.actsFor(by) || v.author.actsFor(by)
		if concerns && sk.canSee(by, v) && s.isStanding(sk, cast) {
			votes = append(votes, cast.Vote)
		}
	}
	return votes
}

// Proposal is a vote that no waiting draft shows: for a rollback or a wider grant.
type Proposal struct {
	Skill string
	api.Vote
}

// Proposals lists those on the skills that by oversees, in order of name.
func (s *State) Proposals(by Principal) (all []Proposal) {
	for _, name := range slices.Sorted(maps.Keys(s.withProposals)) {
		sk := s.skills[name]
		for _, cast := range s.votesSeenBy(by, sk) {
			if by.oversees(name) && sk.Version(cast.Digest).Standing != api.Pending {
				all = append(all, Proposal{name, cast})
			}
		}
	}
	return all
}

func (s *State) voteCast(sk *Skill, e events.Event, data *events.VoteCast) error {
	v := sk.Version(data.Digest)
	if v == nil {
		return errNoVersion
	}
	voter := s.accounts.of(data.By, e.ID)
	sk.endVotes(func(cast *vote) bool { return cast.voter == voter && cast.Digest == v.Digest })
	sk.votes = append(sk.votes, &vote{id: data.ID, scan: data.Scan, voter: voter, Vote: api.Vote{
		By: data.By, Time: e.Time, Verb: api.Verb(data.Verb), Digest: v.Digest, Grant: data.Grant, Rollback: data.Rollback, Note: data.Note,
	}})
	if v.Standing != api.Pending {
		s.withProposals[sk.Name] = true
	}
	sk.addHistory(e, v.Digest, EventSummary{By: data.By, Comment: data.Note, GrantEdits: editsBetween(sk.GrantFor(v), data.Grant)})
	return nil
}

func (sk *Skill) votesRejected(e events.Event, data *events.VotesRejected) error {
	if sk.Version(data.Digest) == nil {
		return errNoVersion
	}
	sk.endVotes(func(cast *vote) bool { return cast.Digest == data.Digest })
	sk.voteRejections = append(sk.voteRejections, outcomeOf(sk, e, api.Reject, data.Decision))
	sk.addHistory(e, data.Digest, EventSummary{By: data.By, Comment: data.Reason})
	return nil
}

// completeVote marks the vote that a decision on v has seconded.
func (sk *Skill) completeVote(v *Version, with string) {
	for _, cast := range sk.votes {
		if !cast.ended && cast.Digest == v.Digest && cast.By == with {
			cast.completed = true
		}
	}
}

func (sk *Skill) endVotes(ends func(*vote) bool) {
	for _, cast := range sk.votes {
		if ends(cast) {
			cast.ended, cast.Grant, cast.Note = true, nil, ""
		}
	}
}
