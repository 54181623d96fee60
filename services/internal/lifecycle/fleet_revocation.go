package lifecycle

import (
	"slices"
	"time"
	"unique"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// revocation is a skill's latest, unless that version is active again.
type revocation struct {
	sk *Skill
	v  *Version
	at time.Time
}

func (sk *Skill) revocation() (revocation, bool) {
	for _, decision := range slices.Backward(sk.decisions) {
		if v := sk.Version(decision.Digest); decision.Verb == api.Revoke && v != sk.Active {
			return revocation{sk, v, decision.Time}, true
		}
	}
	return revocation{}, false
}

// concerns reports whether the revoked version could be in a folder of p's, and until
// when it could have been installed there.
func (r revocation) concerns(p Principal, project string) (until time.Time, ok bool) {
	if !r.sk.belongsIn(project) || r.v.Level > p.Ceiling {
		return until, false
	}
	taken, wasTaken := r.sk.takenFrom(p)
	if r.sk.canSee(p, r.v) || taken.After(r.at) {
		return r.at, true
	}
	return taken, wasTaken
}

// doubt says why the machine has yet to confirm a revocation. A report confirms nothing
// if the skill may have been installed after it. An ungated copy's digest is unknown,
// so it may be the revoked version even when another is active.
func (m *machine) doubt(r revocation) api.Doubt {
	_, bare := skill.SplitName(r.sk.Name)
	isRevoked := func(h unique.Handle[api.Held]) bool {
		return r.sk.Active == nil || m.stateOf(h.Value()) == api.HoldingRevoked
	}
	until, concerned := r.concerns(m.agent, m.stored.Project)
	switch {
	case slices.ContainsFunc(m.holding(r.sk.Name), isRevoked):
		return api.DoubtHolds
	case concerned && (m.stored.Unreported || !m.Seen.After(until)):
		return api.DoubtNoReport
	case m.mayHaveUngated(bare):
		return api.DoubtCopy
	}
	return ""
}

// mayHaveUngated relies on a report listing the ungated skills before the other items.
func (r *Report) mayHaveUngated(name string) bool {
	items := r.stored.Ungated
	if n := len(items); n > 0 && n < r.stored.UngatedCount && isSkillItem(items[n-1]) {
		return true
	}
	return slices.ContainsFunc(items, func(item api.UngatedItem) bool { return item.Name == name && isSkillItem(item) })
}

func isSkillItem(item api.UngatedItem) bool { return item.Kind == "skill" || item.Kind == "plugin" }

// departures records when agents stopped being given a skill, since a machine that has
// not synced since may still hold it.
type departures struct {
	unshared time.Time
	// byPrincipal has the former holders, and those that had added the skill.
	byPrincipal map[string]time.Time
}

func (d *departures) add(a *account, at time.Time) {
	if d.byPrincipal == nil {
		d.byPrincipal = map[string]time.Time{}
	}
	d.byPrincipal[a.id] = at
}

// takenFrom returns when the skill was last taken from p, and whether it ever was.
// p may have been given it again.
func (sk *Skill) takenFrom(p Principal) (at time.Time, ok bool) {
	at = sk.departures.byPrincipal[p.ID]
	if p.Role == api.Agent {
		at = later(at, sk.departures.unshared)
	}
	return at, !at.IsZero()
}

// wasGiven reports whether the server has a version, named by its full digest, that p
// could receive before the skill was taken from it. It is false for a nil sk.
func (sk *Skill) wasGiven(p Principal, digest string) bool {
	v := sk.Version(digest)
	if v == nil || v.approvedScan == "" || v.Level > p.Ceiling || sk.Damage != "" {
		return false
	}
	_, wasTaken := sk.takenFrom(p)
	return wasTaken
}
