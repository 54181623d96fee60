package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// approve returns a VoteCast if a second person must agree, and otherwise what approvalEvent does.
func (s *State) approve(by Principal, sk *Skill, v *Version, d api.Decision, decision events.Decision) (events.Data, error) {
	if err := s.checkReviewed(sk, v, d); err != nil {
		return nil, err
	}
	grant, err := s.editedGrant(by, sk, v, d)
	if err != nil {
		return nil, err
	}
	if v == sk.Active && v.approvedScan == v.Scan && sameGrant(grant, v.Grant) && sk.Damage == "" {
		return nil, nil
	}
	if unaccepted := added(d.Accept, v.WarningIDs()); len(unaccepted) > 0 {
		return nil, api.RefuseField(api.Conflict, "accept", "%s %s is flagged, with warnings not accepted: %d; read them, then reject it or accept them",
			sk.Name, api.ShortDigest(v.Digest), len(unaccepted))
	}
	endorsement, vote, err := s.tally(by, sk, v, d, grant)
	if err != nil {
		return nil, err
	}
	if endorsement == nil {
		return vote, nil
	}
	return sk.approvalEvent(v, grant, events.SkillApproved{Decision: decision, Endorsement: *endorsement}), nil
}

// approvalEvent completes an approval of v. If the grant needs a GrantPrepared, it returns
// that first. Once that is in the log, the same decision gives the SkillApproved.
func (sk *Skill) approvalEvent(v *Version, grant []events.Permission, approval events.SkillApproved) events.Data {
	if sk.needsPreparing(approval.ID, v, grant) {
		return &events.GrantPrepared{Decision: approval.Decision, Grant: append([]events.Permission{}, grant...)}
	}
	approval.Scan, approval.Accepted = v.Scan, append([]events.Warning{}, v.Warnings...)
	approval.Unconfined, approval.Rollback = slices.Contains(grant, policy.Unconfined), v.Rollback
	return &approval
}

// checkReviewed refuses an approval unless it was given on v as that stands now.
func (s *State) checkReviewed(sk *Skill, v *Version, d api.Decision) error {
	short := api.ShortDigest(v.Digest)
	switch {
	case v.Standing == api.Replaced && !d.Rollback:
		return api.RefuseField(api.Conflict, "rollback", "%s %s is stale: a newer draft replaced it; review %s, or ask for a rollback",
			sk.Name, short, api.ShortDigest(sk.Newest.Digest))
	case v.Standing == api.Withdrawn && !d.Rollback:
		return api.RefuseField(api.Conflict, "rollback",
			"%s %s is stale: its source no longer has it; to approve it all the same, ask for a rollback", sk.Name, short)
	case v.Rollback && !d.Rollback:
		return api.RefuseField(api.Conflict, "rollback",
			"%s %s was rejected, revoked or superseded; to approve it all the same, ask for a rollback", sk.Name, short)
	case v.Scan == "":
		return api.Refuse(api.Conflict, "%s %s has not been scanned yet; try again in a moment, and check that a scanner is running",
			sk.Name, short)
	case s.scans.outdated(v):
		return api.Refuse(api.Conflict,
			"the scanner's rules have changed since %s %s was scanned; review it again in a moment, and check that a scanner is running",
			sk.Name, short)
	case v.AwaitsOpinion:
		return refuseAwaitingOpinion(sk, v)
	case d.Scan != v.Scan:
		return api.Refuse(api.Conflict, "this decision is stale: the latest scan of %s %s is %s, not %q; review it again",
			sk.Name, short, v.Scan, d.Scan)
	}
	return nil
}

// approvable reports whether approving v would settle anything.
func (sk *Skill) approvable(v *Version) bool {
	unaccepted := func(w events.Warning) bool { return !slices.Contains(v.Accepted, w.ID) }
	return !v.isErased() && (v != sk.Active || sk.Damage != "" || slices.ContainsFunc(v.Warnings, unaccepted))
}

func (s *State) approved(sk *Skill, e events.Event, approval *events.SkillApproved) error {
	v := sk.Version(approval.Digest)
	if v == nil {
		return errNoVersion
	}
	if err := sk.setGrant(e, v, sk.takeGrant(v, approval)); err != nil {
		return err
	}
	if v != sk.Active {
		if sk.Active != nil {
			sk.Active.setStanding(api.Superseded)
		}
		v.setStanding(api.Active)
		v.updated = nil
		if sk.Active != nil && sk.Active.Number < v.Number && !approval.Rollback {
			v.updated = sk.Active
		}
		sk.Active, sk.overruled, sk.mayBeOverruled = v, v != sk.Newest, false
	}
	v.approvedScan, v.Reason, v.Accepted = approval.Scan, "", nil
	if v.approvedScan == v.Scan {
		v.approvedScan = v.Scan // The state keeps one copy of the text.
	}
	for _, warning := range approval.Accepted {
		v.Accepted = append(v.Accepted, warning.ID)
	}
	if approval.Rule != nil {
		s.approvedByRule(sk, v, e, approval.Rule)
	}
	sk.Damage = ""
	sk.completeVote(v, approval.With)
	s.decided(sk, e, api.Approve, approval.Decision, summarizeApproval(v, approval))
	return nil
}

func summarizeApproval(v *Version, approval *events.SkillApproved) EventSummary {
	if rule := approval.Rule; rule != nil {
		return EventSummary{FollowedBy: rule.SetBy, Commit: rule.Commit}
	}
	return EventSummary{
		With: approval.With, Comment: approval.Note, Warnings: len(approval.Accepted),
		Rollback: approval.Rollback, Unconfined: approval.Unconfined,
		GrantEdits: editsBetween(policy.Declared(v.Manifest), confined(v.Grant)),
	}
}
