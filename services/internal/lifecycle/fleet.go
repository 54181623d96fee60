package lifecycle

import (
	"encoding/base64"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/skillbus/skillbus/pkg/api"
)

const machinesPerPage = 50

// Fleet returns one page of the machines that by may see: all of them, or their
// own agents' and, for a reviewer, the others as far as its scopes go.
func (s *State) Fleet(by Principal, reports []*Report, q api.FleetQuery, now time.Time) (api.Fleet, error) {
	if err := s.Authorize(by, ReadFleet, Target{}); err != nil {
		return api.Fleet{}, err
	}
	search, err := s.newFleetSearch(by, q)
	if err != nil {
		return api.Fleet{}, err
	}
	for m := range s.viewFleet(by, now).machines(reports) {
		search.add(m)
	}
	fleet := search.result()
	if search.spread != nil {
		fleet.Spread = search.spread.describe(s, by, now)
	}
	return fleet, nil
}

// fleetSearch counts the machines that a query selects, and keeps a page of them.
type fleetSearch struct {
	api.FleetQuery
	// skill and spread are nil unless the query names a skill.
	skill  *Skill
	spread *spread

	counts api.FleetCounts
	page   page[fleetMatch]
}

type fleetMatch struct {
	// key is the machine's agent, host, folder and ID.
	key     string
	machine *machine
	doubt   api.Doubt
}

var fleetFilters = []api.FleetFilter{"", api.FleetBehind, api.FleetSilent, api.FleetUngated, api.FleetUnconfirmed}

func (s *State) newFleetSearch(by Principal, q api.FleetQuery) (*fleetSearch, error) {
	after, err := base64.RawURLEncoding.DecodeString(q.After)
	switch {
	case err != nil:
		return nil, api.RefuseField(api.Invalid, "after", "%.80q is not the next of a page; start again from the first", q.After)
	case q.Limit < 0 || q.Limit > api.MaxPage:
		return nil, api.RefuseField(api.Invalid, "limit", "a page has 1 to %d machines", api.MaxPage)
	case !slices.Contains(fleetFilters, q.Only):
		return nil, api.RefuseField(api.Invalid, "only", "%.40q is not a filter; use behind, silent, ungated or unconfirmed", q.Only)
	case q.Only == api.FleetUnconfirmed && q.Skill == "":
		return nil, api.RefuseField(api.Invalid, "only", "unconfirmed is about one revocation; name its skill")
	}
	q.Search = strings.ToLower(q.Search)
	search := &fleetSearch{FleetQuery: q, page: page[fleetMatch]{
		size:    PageSize(q.Limit, machinesPerPage),
		compare: func(a, b fleetMatch) int { return strings.Compare(a.key, b.key) },
		after:   &fleetMatch{key: string(after)},
	}}
	if q.Skill == "" {
		return search, nil
	}
	if search.skill, err = s.authorizedSkill(by, ReadSkills, q.Skill, ""); err != nil {
		return nil, err
	}
	search.spread = newSpread(search.skill)
	return search, nil
}

func (f *fleetSearch) add(m *machine) {
	// The spread counts every machine, whatever else the query asks for.
	doubt, concerned := f.concerns(m)
	if !concerned || f.ID != "" && f.ID != m.ID || f.Agent != "" && f.Agent != m.agent.Name {
		return
	}
	key := m.agent.Name + "\x00" + m.stored.Host + "\x00" + m.stored.Folder + "\x00" + m.ID
	if f.Search != "" && !strings.Contains(strings.ToLower(strings.TrimSuffix(key, m.ID)), f.Search) {
		return
	}
	count := func(filter api.FleetFilter, applies bool, n *int) {
		if !applies {
			return
		}
		*n++
		if filter == f.Only {
			f.page.add(fleetMatch{key, m, doubt})
		}
	}
	_, ungated := m.ungated()
	count("", true, &f.counts.All)
	count(api.FleetBehind, m.isFailing() || m.isBehind(f.skill), &f.counts.Behind)
	count(api.FleetSilent, m.unreliable != "", &f.counts.Silent)
	count(api.FleetUngated, ungated > 0, &f.counts.Ungated)
	count(api.FleetUnconfirmed, doubt != "", &f.counts.Unconfirmed)
}

// concerns reports whether the viewer has anything to see on a machine, of the query's
// skill if it names one.
func (f *fleetSearch) concerns(m *machine) (doubt api.Doubt, concerned bool) {
	if f.spread != nil {
		return f.spread.add(m)
	}
	isVisible := func(h unique.Handle[api.Held]) bool { return m.canSee(h.Value().Name) }
	if m.fullyVisible || slices.ContainsFunc(m.held, isVisible) {
		return "", true
	}
	// A skill's list also leads to the machines that should hold it.
	return "", f.ID == m.ID && len(slices.Collect(m.deliverable)) > 0
}

func (f *fleetSearch) result() api.Fleet {
	fleet := api.Fleet{Machines: []api.Machine{}, Counts: f.counts}
	matches, more := f.page.result()
	if more {
		fleet.Next = base64.RawURLEncoding.EncodeToString([]byte(matches[len(matches)-1].key))
	}
	for _, match := range matches {
		described := match.machine.describe(f.skill)
		described.Unconfirmed = match.doubt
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
	m := s.viewFleet(by, now).machine(reports[i])
	if err := s.Authorize(by, Forget, Target{Token: m.agent.Name}); err != nil {
		return api.Machine{}, err
	}
	return m.describe(nil), nil
}
