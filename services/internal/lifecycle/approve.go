package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// approve returns a VoteCast if a second person must agree. Otherwise it returns
// a GrantPrepared first, if the grant needs one. Once that is in
// the log, the same decision gives the SkillApproved.
func (s *State) approve(by Principal, sk *Skill, v *Version, d api.Decision, decision events.Decision) (events.Data, error) {
	short := api.ShortDigest(v.Digest)
	unaccepted := slices.DeleteFunc(v.WarningIDs(), func(id string) bool { return slices.Contains(d.Accept, id) })
	switch {
	case v.Standing == api.Replaced && !d.Rollback:
		return nil, api.RefuseField(api.Conflict, "rollback", "%s %s is stale: a newer draft replaced it; review %s, or ask for a rollback",
			sk.Name, short, api.ShortDigest(sk.Newest.Digest))
	case v.Standing == api.Withdrawn && !d.Rollback:
		return nil, api.RefuseField(api.Conflict, "rollback",
			"%s %s is stale: its source no longer has it; to approve it all the same, ask for a rollback", sk.Name, short)
	case v.Rollback && !d.Rollback:
		return nil, api.RefuseField(api.Conflict, "rollback",
			"%s %s was rejected, revoked or superseded; to approve it all the same, ask for a rollback", sk.Name, short)
	case v.Scan == "":
		return nil, api.Refuse(api.Conflict, "%s %s has not been scanned yet; try again in a moment, and check that a scanner is running",
			sk.Name, short)
	case s.scans.outdated(v):
		return nil, api.Refuse(api.Conflict,
			"the scanner's rules have changed since %s %s was scanned; review it again in a moment, and check that a scanner is running",
			sk.Name, short)
	case v.AwaitsOpinion:
		return nil, refuseAwaitingOpinion(sk, v)
	case d.Scan != v.Scan:
		return nil, api.Refuse(api.Conflict, "this decision is stale: the latest scan of %s %s is %s, not %q; review it again",
			sk.Name, short, v.Scan, d.Scan)
	}
	grant, err := s.editedGrant(by, sk, v, d)
	switch {
	case err != nil:
		return nil, err
	case v == sk.Active && v.approvedScan == v.Scan && sameGrant(grant, v.Grant) && sk.Damage == "":
		return nil, nil
	case len(unaccepted) > 0:
		return nil, api.RefuseField(api.Conflict, "accept",
			"%s %s is flagged, with warnings not accepted: %d; read them, then reject it or accept them", sk.Name, short, len(unaccepted))
	}
	carried, first, err := s.tally(by, sk, v, d, grant)
	if carried == nil {
		return first, err
	}
	if sk.needsPreparing(d.ID, v, grant) {
		return &events.GrantPrepared{Decision: decision, Grant: append([]events.Permission{}, grant...)}, nil
	}
	return &events.SkillApproved{
		Decision:    decision,
		Scan:        v.Scan,
		Accepted:    append([]events.Warning{}, v.Warnings...),
		Unconfined:  slices.Contains(grant, policy.Unconfined),
		Rollback:    v.Rollback,
		Endorsement: *carried,
	}, nil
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
