package pages

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

const (
	// machinesInBrief is how many machines a skill's own page lists.
	machinesInBrief = 10
	maxUseRows      = 500
)

type fleetPage struct {
	api.Fleet
	Query api.FleetQuery
	// Confirmation is set while a revocation of the skill stands.
	Confirmation string
	Settled      bool
	// Open is the machine to show in full: the one asked for, or the only one there is.
	Open                 *api.Machine
	MayForget, MaySeeUse bool
}

func newFleetPage(v request, q api.FleetQuery) (fleetPage, error) {
	fleet, err := v.Fleet(v.r.Context(), q)
	page := fleetPage{Fleet: fleet, Query: q, MaySeeUse: v.may(lifecycle.Review, lifecycle.Target{})}
	if fleet.Spread != nil && !fleet.Spread.Revoked.IsZero() {
		page.Confirmation, page.Settled = review.Confirmation(fleet)
	}
	return page, err
}

// Link is the address of this list under another filter, or from another place.
func (p fleetPage) Link(only api.FleetFilter, after string) string {
	return link("/fleet", "skill", p.Query.Skill, "search", p.Query.Search, "only", string(only), "after", after)
}

// fleetTab is one filter of the list.
type fleetTab struct {
	Label string
	Only  api.FleetFilter
	Count int
}

// Tabs lists the filters that make sense here.
func (p fleetPage) Tabs() []fleetTab {
	last := fleetTab{"Ungated", api.FleetUngated, p.Counts.Ungated}
	if p.Confirmation != "" {
		last = fleetTab{"Unconfirmed", api.FleetUnconfirmed, p.Counts.Unconfirmed}
	}
	return []fleetTab{{"All", "", p.Counts.All}, {"Behind", api.FleetBehind, p.Counts.Behind}, {"Silent", api.FleetSilent, p.Counts.Silent}, last}
}

func (s *site) fleet(v request) error {
	q := api.FleetQuery{
		Skill: v.param("skill"), Search: strings.TrimSpace(v.param("search")), Only: api.FleetFilter(v.param("only")),
		After: v.param("after"), ID: v.r.PathValue("id"),
	}
	page, err := newFleetPage(v, q)
	if err != nil {
		return err
	}
	if q.ID != "" && len(page.Machines) == 0 {
		return api.Refuse(api.NotFound, "there is no such machine in the fleet; it may have been forgotten")
	}
	if len(page.Machines) == 1 && q == (api.FleetQuery{ID: q.ID}) {
		page.Open = &page.Machines[0]
		page.MayForget = v.may(lifecycle.Forget, lifecycle.Target{Token: page.Open.Agent})
	}
	return s.render(v, http.StatusOK, "fleet", page)
}

// machinesOf is the part of a skill's page that says where it is. It lists the
// machines that have yet to confirm a revocation, or else any.
func machinesOf(v request, name string) (fleetPage, error) {
	page, err := newFleetPage(v, api.FleetQuery{Skill: name, Limit: machinesInBrief})
	if err != nil || page.Counts.Unconfirmed == 0 || page.Counts.Unconfirmed == page.Counts.All {
		return page, err
	}
	return newFleetPage(v, api.FleetQuery{Skill: name, Only: api.FleetUnconfirmed, Limit: machinesInBrief})
}

// skillMachines is what a skill's page shows, or why it cannot.
type skillMachines struct {
	fleetPage
	Name    string
	Failure error
}

// newSkillMachines never fails, since an owner must be able to revoke without the reports.
func newSkillMachines(v request, name string) skillMachines {
	ctx, cancel := context.WithTimeout(v.r.Context(), asideTimeout)
	defer cancel()
	v.r = v.r.WithContext(ctx)
	page, err := machinesOf(v, name)
	return skillMachines{page, name, err}
}

type usePage struct {
	Skills []api.SkillUse
	Search string
	// More counts the rows that are left out.
	More int
}

func (s *site) fleetUse(v request) error {
	use, err := v.FleetUse(v.r.Context())
	if err != nil {
		return err
	}
	search := strings.ToLower(strings.TrimSpace(v.param("search")))
	found := slices.DeleteFunc(use.Skills, func(use api.SkillUse) bool { return !strings.Contains(use.Name, search) })
	shown := found[:min(len(found), maxUseRows)]
	return s.render(v, http.StatusOK, "use", usePage{Skills: shown, Search: search, More: len(found) - len(shown)})
}

func (s *site) forgetMachine(v request) error {
	if _, err := v.ForgetMachine(v.r.Context(), v.r.PathValue("id")); err != nil {
		return err
	}
	return v.redirectWith("/fleet", outcome{Kind: "forget", Subject: v.r.PathValue("id")})
}
