package lifecycle

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
)

const (
	// digestAfter is how long a digest waits for the next approval of a batch.
	digestAfter = 2 * time.Second
	// digestWithin bounds its wait for updates that are still on their way.
	digestWithin = 5 * time.Minute
)

// ruleApproval is an approval by rule that no digest has listed.
type ruleApproval struct {
	events.ApprovedUpdate
	time time.Time
}

func (s *State) approvedByRule(sk *Skill, v *Version, e events.Event, rule *events.FollowRule) {
	s.ruleApprovals = append(s.ruleApprovals, ruleApproval{time: e.Time, ApprovedUpdate: events.ApprovedUpdate{
		Skill: sk.Name, Number: v.Number, Digest: v.Digest, Commit: rule.Commit, SetBy: rule.SetBy,
	}})
}

// updatesApproved leaves the approvals that came while the digest was on its way.
func (s *State) updatesApproved(digest *events.UpdatesApproved) {
	s.ruleApprovals = slices.Delete(s.ruleApprovals, 0, min(len(digest.Updates), len(s.ruleApprovals)))
}

// NextApprovalDigest says when ApprovalDigest next has an event: once the updates that
// came together have all passed.
func (s *State) NextApprovalDigest(string, time.Time) (time.Time, bool) {
	if len(s.ruleApprovals) == 0 {
		return time.Time{}, false
	}
	latest := s.ruleApprovals[0].time.Add(digestWithin)
	for name := range s.FollowedDrafts() {
		if f := s.Following(name); f != nil && len(f.Reasons) == 0 && f.ApprovesAt.Before(latest) {
			return latest, true
		}
	}
	if quiet := s.ruleApprovals[len(s.ruleApprovals)-1].time.Add(digestAfter); quiet.Before(latest) {
		return quiet, true
	}
	return latest, true
}

// ApprovalDigest lists the approvals by rule since the last digest. Being an event, it
// reaches each destination as one message, however many workers there are.
func (s *State) ApprovalDigest(_ string, now time.Time) (events.Data, error) {
	if at, ok := s.NextApprovalDigest(events.Server, now); !ok || now.Before(at) {
		return nil, nil
	}
	digest := &events.UpdatesApproved{}
	for _, u := range s.ruleApprovals[:min(len(s.ruleApprovals), events.MaxDigestUpdates)] {
		digest.Updates = append(digest.Updates, u.ApprovedUpdate)
	}
	return digest, nil
}
