package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
)

// anyOwner sees every version, as all owners do.
var anyOwner = Principal{Role: api.Owner}

// current returns the version that stands for the skill among those that by
// may know of: the waiting draft, or else the active version, or else the one
// last decided on. It is nil if by may know of none.
func (sk *Skill) current(by Principal) *Version {
	if sk.Newest.Standing == api.Pending && sk.canSee(by, sk.Newest) {
		return sk.Newest
	}
	if sk.Active != nil && sk.canSee(by, sk.Active) {
		return sk.Active
	}
	for _, decision := range slices.Backward(sk.decisions) {
		if v := sk.Version(decision.Digest); sk.canSee(by, v) {
			return v
		}
	}
	return sk.newestFor(by)
}

// status is APPROVED for the active version alone. A replaced draft counts as
// pending for as long as another waits in its place.
func (sk *Skill) status(v *Version) api.Status {
	switch {
	case v == sk.Active:
		return api.Approved
	case v.Standing == api.Pending, v.Standing == api.Replaced && sk.Newest.Standing == api.Pending:
		return api.PendingApproval
	default:
		return api.Rejected
	}
}

// Summary describes a skill as by may see it, with the status of the version
// that has this digest, or for "" of the current one.
func (s *State) Summary(by Principal, name, digest string) (api.Summary, error) {
	sk, v, err := s.find(by, name, digest)
	if err != nil {
		return api.Summary{}, err
	}
	return s.summary(by, sk, v), nil
}

func (s *State) summary(by Principal, sk *Skill, v *Version) api.Summary {
	seen := sk.seenBy(by, v)
	m := seen.Manifest
	summary := api.Summary{
		Name: sk.Name, Status: sk.status(v), Digest: v.Digest, Standing: v.Standing,
		Flagged: len(v.Warnings) > 0, Scanned: v.Scan != "", Warnings: len(v.Warnings), Reason: v.Reason,
		AwaitsOpinion: v.AwaitsOpinion,
		Description:   m.Description, Ceiling: m.Ceiling, Category: m.Category, Tags: m.Tags,
		Agent: sk.Agent, Shared: sk.Shared, Project: sk.Project, Damage: sk.Damage, Updated: sk.history[len(sk.history)-1].time,
	}
	summary.FromSource, summary.Origin = s.SourceOf(sk.Name) != nil, seen.Origin
	summary.Published, summary.Public = sk.publication().Published, sk.publication().Public
	if by.oversees(sk.Name) {
		summary.Added = len(sk.adders())
	}
	if v == sk.Newest && by.oversees(sk.Name) {
		summary.Following = s.Following(sk.Name)
	}
	summary.Votes = s.votesSeenBy(by, sk)
	summary.TooFewApprovers = v.Standing == api.Pending && s.Approvers(v) == 2 && s.TooFewApprovers(sk, v, sk.GrantFor(v))
	agent, assigned := s.activeAgent(sk.holder)
	summary.Unassigned = !assigned
	if sk.Active == nil || !sk.canSee(by, sk.Active) {
		return summary
	}
	summary.ActiveDigest, summary.Unconfined = new(sk.Active.Digest), sk.Active.Unconfined
	summary.DeletedUpstream = sk.Deletion()
	summary.Withheld = by.Role.IsPerson() && assigned && sk.Active.Level > agent.Ceiling
	if newest := sk.newestFor(by); v == sk.Active && newest.Standing == api.TurnedDown {
		summary.RejectedUpdate = &api.Rejection{Digest: newest.Digest, Reason: newest.Reason}
	}
	return summary
}
