package lifecycle

import (
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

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
