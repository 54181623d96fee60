package lifecycle

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/skillbus/skillbus/pkg/api"
)

const (
	defaultFleetPage = 50
	maxUnheardNames  = 10
)

// Fleet returns one page of the machines that by may see: all of them, or their
// own agents' and, for a reviewer, the others as far as its scopes go.
func (s *State) Fleet(by Principal, reports []*Report, q api.FleetQuery, now time.Time) (api.Fleet, error) {
	if err := s.Authorize(by, ReadFleet, Target{}); err != nil {
		return api.Fleet{}, err
	}
	after, err := base64.RawURLEncoding.DecodeString(q.After)
	switch {
	case err != nil:
		return api.Fleet{}, api.RefuseField(api.Invalid, "after", "%.80q is not the next of a page; start again from the first", q.After)
	case q.Limit < 0 || q.Limit > api.MaxPage:
		return api.Fleet{}, api.RefuseField(api.Invalid, "limit", "a page has 1 to %d machines", api.MaxPage)
	case !slices.Contains([]api.FleetFilter{"", api.FleetBehind, api.FleetSilent, api.FleetUngated, api.FleetUnconfirmed}, q.Only):
		return api.Fleet{}, api.RefuseField(api.Invalid, "only", "%.40q is not a filter; use behind, silent, ungated or unconfirmed", q.Only)
	case q.Only == api.FleetUnconfirmed && q.Skill == "":
		return api.Fleet{}, api.RefuseField(api.Invalid, "only", "unconfirmed is about one revocation; name its skill")
	}
	c := fleetMatches{FleetQuery: q}
	if q.Skill != "" {
		if c.spread, err = s.newSpread(by, q.Skill); err != nil {
			return api.Fleet{}, err
		}
	}
	for m := range s.machines(by, reports, now) {
		c.add(m)
	}
	fleet := c.page(string(after))
	if c.spread != nil {
		fleet.Spread = c.spread.describe(s, by)
		if now.Sub(s.hold.restoredAt) < reportLifetime {
			fleet.Spread.Restored = s.hold.restoredAt
		}
	}
	return fleet, nil
}

// fleetMatches gathers the machines that a query selects.
type fleetMatches struct {
	api.FleetQuery
	// spread is nil unless the query names a skill.
	spread   *spread
	counts   api.FleetCounts
	selected []fleetMatch
}

type fleetMatch struct {
	machine
	key   string
	doubt api.Doubt
}

func (c *fleetMatches) skill() *Skill {
	if c.spread == nil {
		return nil
	}
	return c.spread.sk
}

func (c *fleetMatches) add(m machine) {
	var doubt api.Doubt
	var concerned bool
	if c.spread != nil {
		doubt, concerned = c.spread.add(m)
	} else {
		concerned = m.fullyVisible || slices.ContainsFunc(m.held, func(h unique.Handle[api.Held]) bool { return m.canSee(h.Value().Name) })
		// A skill's list also leads to the machines that should hold it.
		concerned = concerned || c.ID == m.ID && len(slices.Collect(m.deliverable)) > 0
	}
	if !concerned || c.ID != "" && c.ID != m.ID || c.Agent != "" && c.Agent != m.agent.Name {
		return
	}
	place := m.agent.Name + "\x00" + m.stored.Host + "\x00" + m.stored.Folder
	if c.Search != "" && !strings.Contains(strings.ToLower(place), strings.ToLower(c.Search)) {
		return
	}
	_, ungated := m.ungated()
	count := func(filter api.FleetFilter, applies bool, n *int) {
		if !applies {
			return
		}
		*n++
		if filter == c.Only {
			c.selected = append(c.selected, fleetMatch{m, place + "\x00" + m.ID, doubt})
		}
	}
	count("", true, &c.counts.All)
	count(api.FleetBehind, m.isBehind(c.skill()) || m.unreliable == "" && m.stored.Problem != "", &c.counts.Behind)
	count(api.FleetSilent, m.unreliable != "", &c.counts.Silent)
	count(api.FleetUngated, ungated > 0, &c.counts.Ungated)
	count(api.FleetUnconfirmed, doubt != "", &c.counts.Unconfirmed)
}

func (c *fleetMatches) page(after string) api.Fleet {
	rest := slices.DeleteFunc(c.selected, func(m fleetMatch) bool { return m.key <= after })
	slices.SortFunc(rest, func(a, b fleetMatch) int { return strings.Compare(a.key, b.key) })
	fleet := api.Fleet{Machines: []api.Machine{}, Counts: c.counts}
	if limit := cmp.Or(c.Limit, defaultFleetPage); len(rest) > limit {
		rest = rest[:limit]
		fleet.Next = base64.RawURLEncoding.EncodeToString([]byte(rest[limit-1].key))
	}
	for _, m := range rest {
		described := m.describe(c.skill())
		described.Unconfirmed = m.doubt
		fleet.Machines = append(fleet.Machines, described)
	}
	return fleet
}

// ForgetMachine describes the machine with this ID, if by may take it out of the fleet.
func (s *State) ForgetMachine(by Principal, reports []*Report, id string, now time.Time) (api.Machine, error) {
	if err := s.Authorize(by, Forget, Target{}); err != nil {
		return api.Machine{}, err
	}
	i := slices.IndexFunc(reports, func(r *Report) bool { return r.ID == id })
	if i < 0 {
		return api.Machine{}, api.RefuseField(api.NotFound, "id", "the fleet has no machine with the id %.40q", id)
	}
	m := s.machine(by, reports[i], now)
	if err := s.Authorize(by, Forget, Target{Token: m.agent.Name}); err != nil {
		return api.Machine{}, err
	}
	return m.describe(nil), nil
}
