package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

const maxDecisionID = 128

// Decide applies an owner's decision to the version that it names.
func (s *State) Decide(by Principal, name string, d api.Decision) (events.Data, error) {
	action := Refuse
	switch d.Verb {
	case api.Approve:
		action = Approve
	case api.ChangeGrant:
		action = Grant
	}
	sk, err := s.skill(by, action, name, d.Digest)
	if err != nil {
		return nil, err
	}
	if d.ID == "" || len(d.ID) > maxDecisionID {
		return nil, api.Refuse(api.Invalid, "a decision needs an id of 1 to %d characters, such as a UUID, so that it is safe to repeat",
			maxDecisionID)
	}
	if first, repeated := sk.decision(d.ID); repeated {
		if first.Verb != d.Verb || first.Digest != d.Digest {
			return nil, api.Refuse(api.Conflict, "the id %q belongs to another decision on %s; use a new one", d.ID, name)
		}
		return nil, nil
	}
	v := sk.Version(d.Digest)
	if v == nil {
		return nil, noVersion(name, d.Digest)
	}
	decision := events.Decision{ID: d.ID, Digest: d.Digest, By: by.Name}
	grants := d.Verb == api.Approve || d.Verb == api.ChangeGrant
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
		return sk.reject(v, d.Reason, decision)
	case api.Revoke:
		return sk.revoke(v, d.Reason, decision)
	}
	return nil, api.Refuse(api.Invalid, "%q is not a decision; use approve, reject, revoke or grant", d.Verb)
}

// DecisionResult answers a decision that Decide accepted: with the first decision of
// that ID or, if it changed nothing, with the one that already stood.
func (s *State) DecisionResult(name string, d api.Decision) api.Outcome {
	sk := s.skills[name]
	if first, ok := sk.decision(d.ID); ok {
		return first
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
	for _, outcome := range sk.decisions {
		if outcome.Decision == id {
			return outcome, true
		}
	}
	return api.Outcome{}, false
}

// decided folds in what all decisions have in common.
func (s *State) decided(sk *Skill, e events.Event, verb api.Verb, d events.Decision, note string) {
	d.Digest = sk.Version(d.Digest).Digest // The state keeps one copy of the text.
	sk.decisions = append(sk.decisions, api.Outcome{Name: sk.Name, Decision: d.ID, Verb: verb, Digest: d.Digest, By: d.By, Time: e.Time})
	sk.decidedLast = true
	sk.addHistory(e, d.By, d.Digest, note)
	for _, v := range sk.Versions {
		if v.countedIn != nil && v.Standing != api.Pending {
			v.countedIn.bytes -= v.Archive.Size
			v.countedIn = nil
		}
	}
	s.deliveryChanged(sk)
	// A watcher whose backlog was full waits on its delivery to try again.
	s.deliveryChangedFor(sk.Version(d.Digest).author)
}
