package lifecycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

const maxUnheardNames = 10

// spread counts where one skill is.
type spread struct {
	sk         *Skill
	revocation revocation
	isRevoked  bool
	byDigest   map[string]int
	confirmed  int
	// heard holds the principals that have a machine.
	heard map[string]bool
}

func newSpread(sk *Skill) *spread {
	p := &spread{sk: sk, byDigest: map[string]int{}, heard: map[string]bool{}}
	p.revocation, p.isRevoked = sk.revocation()
	return p
}

// add counts a machine, and reports whether the skill's list should have it.
func (p *spread) add(m *machine) (doubt api.Doubt, concerned bool) {
	if !m.canSee(p.sk.Name) {
		return "", false
	}
	held := m.holding(p.sk.Name)
	for _, h := range held {
		p.byDigest[h.Value().Digest]++
	}
	if p.isRevoked {
		p.heard[m.agent.ID] = true
		doubt = m.doubt(p.revocation)
		if _, couldHold := p.revocation.concerns(m.agent, m.stored.Project); couldHold && doubt == "" {
			p.confirmed++
		}
	}
	return doubt, doubt != "" || len(held) > 0 || m.lacks(p.sk) || m.stored.Unreported && m.receives(p.sk)
}

func (p *spread) describe(s *State, by Principal, now time.Time) *api.Spread {
	d := &api.Spread{Name: p.sk.Name, Versions: []api.VersionCount{}, Revoked: p.revocation.at, Confirmed: p.confirmed}
	for digest, n := range p.byDigest {
		number := s.versionNumber(by, api.Held{Name: p.sk.Name, Digest: digest})
		d.Versions = append(d.Versions, api.VersionCount{Digest: digest, Version: number, Machines: n})
	}
	slices.SortFunc(d.Versions, func(a, b api.VersionCount) int {
		return cmp.Or(b.Version-a.Version, strings.Compare(a.Digest, b.Digest))
	})
	if now.Sub(s.hold.restoredAt) < reportLifetime {
		d.Restored = s.hold.restoredAt
	}
	if !p.isRevoked {
		return d
	}
	for _, a := range s.accounts.byName {
		agent, works := s.activeAgent(a)
		_, couldHold := p.revocation.concerns(agent, "")
		if works && couldHold && !p.heard[a.id] && (by.oversees(p.sk.Name) || a.actsFor(by)) {
			d.Unheard = append(d.Unheard, a.name)
		}
	}
	slices.Sort(d.Unheard)
	d.Unheard, d.UnheardCount = d.Unheard[:min(len(d.Unheard), maxUnheardNames)], len(d.Unheard)
	return d
}
