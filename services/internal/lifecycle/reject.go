package lifecycle

import (
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

const maxReason = 4000

// reject turns a waiting draft down, or the votes on any other version.
func (s *State) reject(sk *Skill, v *Version, reason string, decision events.Decision) (events.Data, error) {
	if v.Standing != api.Pending && len(s.standingVotes(sk, v)) > 0 {
		if err := checkReason(reason); err != nil {
			return nil, err
		}
		return &events.VotesRejected{Decision: decision, Reason: reason}, nil
	}
	if v == sk.Active {
		return nil, api.Refuse(api.Conflict, "%s %s is already approved; to withdraw it, revoke it", sk.Name, api.ShortDigest(v.Digest))
	}
	if v.Standing != api.Pending {
		return nil, api.Refuse(api.Conflict, "%s %s is %s, not pending, so there is nothing to reject",
			sk.Name, api.ShortDigest(v.Digest), v.Standing)
	}
	if err := checkReason(reason); err != nil {
		return nil, err
	}
	return &events.SkillRejected{Decision: decision, Reason: reason}, nil
}

func (sk *Skill) revoke(v *Version, reason string, decision events.Decision) (events.Data, error) {
	if v != sk.Active {
		return nil, api.Refuse(api.Conflict, "%s %s is %s, and only an active version can be revoked",
			sk.Name, api.ShortDigest(v.Digest), v.Standing)
	}
	if err := checkReason(reason); err != nil {
		return nil, err
	}
	return &events.SkillRevoked{Decision: decision, Reason: reason}, nil
}

func checkReason(reason string) error {
	if strings.TrimSpace(reason) == "" || len(reason) > maxReason {
		return api.RefuseField(api.Invalid, "reason", "give a reason of at most %d bytes, which the agent reads to write a better draft", maxReason)
	}
	return nil
}

// refused folds in a rejection or a revocation.
func (s *State) refused(sk *Skill, e events.Event, verb api.Verb, d events.Decision, reason string) error {
	v := sk.Version(d.Digest)
	if v == nil {
		return errNoVersion
	}
	if v == sk.Active {
		sk.Active, sk.crons, sk.revokedAt = nil, nil, e.Position
		// Nobody stands behind what was added any more. The removals still hold.
		sk.edits.Added = nil
		v.setStanding(api.Revoked)
	} else {
		v.setStanding(api.TurnedDown)
	}
	v.Reason, sk.overruled = reason, true
	s.decided(sk, e, verb, d, EventSummary{Comment: reason})
	return nil
}
