package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

const maxDecisionID = 128

// Decide applies a decision to the version that it names.
func (s *State) Decide(by Principal, name string, d api.Decision) (events.Data, error) {
	action := Refuse
	switch d.Verb {
	case api.Approve:
		action = Approve
	case api.ChangeGrant:
		action = Grant
	}
	sk, err := s.authorizedSkill(by, action, name, d.Digest)
	if err != nil {
		return nil, err
	}
	if d.ID == "" || len(d.ID) > maxDecisionID {
		return nil, api.Refuse(api.Invalid, "a decision needs an id of 1 to %d characters, such as a UUID, so that it is safe to repeat",
			maxDecisionID)
	}
	if first, repeated := sk.decision(d.ID); repeated {
		if first.Verb != d.Verb || first.Digest != d.Digest {
			return nil, refuseTakenID(sk, d)
		}
		return nil, nil
	}
	if cast := sk.vote(d.ID); cast != nil {
		return nil, s.checkRepeatedVote(by, sk, cast, d)
	}
	v := sk.Version(d.Digest)
	if v == nil {
		return nil, refuseNoVersion(name, d.Digest)
	}
	if v.isErased() {
		return nil, refuseErased(api.Conflict, name, v.Digest)
	}
	decision := events.Decision{ID: d.ID, Digest: d.Digest, By: by.Name}
	grants := d.Verb == api.Approve || d.Verb == api.ChangeGrant
	if len(d.Note) > maxReason || d.Note != "" && !grants {
		return nil, api.RefuseField(api.Invalid, "note", "a note has at most %d bytes, and goes with an approval or a change of grant", maxReason)
	}
	// The digest and the scan bind the version. The revision binds what stood
	// around it, such as its baseline, its grant and who would receive it.
	if grants && s.isStale(sk, d) {
		return nil, api.Refuse(api.Conflict,
			"this decision is stale: %s changed after it was shown, so nothing was approved; review it as it is now", name)
	}
	switch d.Verb {
	case api.Approve:
		return s.approve(by, sk, v, d, decision)
	case api.ChangeGrant:
		return s.changeGrant(by, sk, v, d, decision)
	case api.Reject:
		return s.reject(sk, v, d.Reason, decision)
	case api.Revoke:
		return sk.revoke(v, d.Reason, decision)
	}
	return nil, api.Refuse(api.Invalid, "%q is not a decision; use approve, reject, revoke or grant", d.Verb)
}

func refuseTakenID(sk *Skill, d api.Decision) error {
	return api.Refuse(api.Conflict, "the id %q belongs to another decision on %s; use a new one", d.ID, sk.Name)
}

// DecisionResult answers a decision that Decide accepted: with the first decision of
// that ID or, if it changed nothing, with the one that already stood.
func (s *State) DecisionResult(by Principal, name string, d api.Decision) api.Outcome {
	sk := s.skills[name]
	if first, ok := sk.decision(d.ID); ok {
		return first
	}
	if cast := s.voteFor(by, sk, d); cast != nil {
		return s.voteOutcome(sk, cast)
	}
	for _, standing := range slices.Backward(sk.decisions) {
		// A grant that was never changed stands by its approval.
		sameVerb := standing.Verb == d.Verb || d.Verb == api.ChangeGrant && standing.Verb == api.Approve
		if sameVerb && standing.Digest == d.Digest {
			return standing
		}
	}
	return api.Outcome{}
}

func (sk *Skill) decision(id string) (api.Outcome, bool) {
	for _, outcome := range slices.Concat(sk.decisions, sk.voteRejections) {
		if outcome.Decision == id {
			return outcome, true
		}
	}
	return api.Outcome{}, false
}

func outcomeOf(sk *Skill, e events.Event, verb api.Verb, d events.Decision) api.Outcome {
	return api.Outcome{Name: sk.Name, Decision: d.ID, Verb: verb, Digest: d.Digest, By: d.By, Time: e.Time}
}

// decided folds in what all decisions have in common.
func (s *State) decided(sk *Skill, e events.Event, verb api.Verb, d events.Decision, summary EventSummary) {
	d.Digest = sk.Version(d.Digest).Digest // The state keeps one copy of the text.
	sk.decisions = append(sk.decisions, outcomeOf(sk, e, verb, d))
	// Each vote was cast on how the skill stood before.
	sk.endVotes(func(*vote) bool { return true })
	delete(s.withProposals, sk.Name)
	sk.decidedLast, sk.decidedAt = true, e.Position
	summary.By = d.By
	sk.addHistory(e, d.Digest, summary)
	for _, v := range sk.Versions {
		if v.Standing != api.Pending {
			v.leaveBacklog()
		}
	}
	s.deliveryChanged(sk)
	// A watcher whose backlog was full waits on its delivery to try again.
	s.deliveryChangedFor(sk.Version(d.Digest).author)
}

// revision counts a skill's events that bear on a decision. Dismissed runs do not.
// Nor do agents' choices, or a popular skill would be stale before anyone could approve it.
func (s *State) revision(name string) int {
	if sk := s.skills[name]; sk != nil {
		return s.heads[name].Revision - sk.uncounted
	}
	return s.heads[name].Revision
}

// isStale reports whether the skill has changed since the owner saw it, other
// than by this decision's own GrantPrepared.
func (s *State) isStale(sk *Skill, d api.Decision) bool {
	now := s.revision(sk.Name)
	justPrepared := d.Revision+1 == now && sk.prepared[d.ID].revision == now
	return d.Revision != 0 && d.Revision != now && !justPrepared
}
