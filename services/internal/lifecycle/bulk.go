package lifecycle

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
)

// Listed is a draft as a list showed it.
type Listed struct{ Name, Digest, Scan string }

// needsReading says why v cannot be approved from a list, unopened, or
// returns "" if it can.
func (s *State) needsReading(by Principal, sk *Skill, v *Version) string {
	leftWithout := func(e api.Exclusion) bool { return e.Loses || e.Agent == sk.Agent }
	switch {
	case v.Standing != api.Pending:
		return "is now " + string(v.Standing)
	case v.Scan == "":
		return "has not been scanned"
	case len(v.Warnings) > 0:
		return "has warnings"
	case sk.Damage != "":
		return "is held back"
	case v.refused, sk.Active == nil && len(sk.decisions) > 0:
		return "follows a rejection or a revocation"
	case sk.undoes(v) != nil:
		return "is based on another version than the active one"
	case sk.News(v) != nil:
		return "has something that the active version does not"
	case s.Authorize(by, Approve, Target{Skill: sk.Name, Digest: v.Digest}) != nil:
		return "is above your ceiling"
	case slices.ContainsFunc(s.Excluded(sk, v), leftWithout):
		return "is above an agent's ceiling"
	}
	return ""
}

// BulkApproval returns the approval of a listed draft, still without an ID. It
// holds only for as long as the skill stays as it is now.
func (s *State) BulkApproval(by Principal, draft Listed, unconfineUndeclared bool) (api.Decision, error) {
	sk, err := s.skill(by, Approve, draft.Name, draft.Digest)
	if err != nil {
		return api.Decision{}, err
	}
	v := sk.Version(draft.Digest)
	if v == nil {
		return api.Decision{}, noVersion(draft.Name, draft.Digest)
	}
	if why := s.needsReading(by, sk, v); why != "" {
		return api.Decision{}, api.Refuse(api.Conflict, "the list was stale: that draft %s; open it to decide", why)
	}
	return api.Decision{
		Verb: api.Approve, Digest: v.Digest, Scan: draft.Scan, Revision: s.Head(sk.Name).Revision,
		Unconfined: unconfineUndeclared && len(v.Manifest.Tools)+len(v.Manifest.Domains) == 0,
	}, nil
}
