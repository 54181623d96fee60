package pages

import (
	"cmp"
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

type catalogPage struct {
	api.Catalog
	Query api.CatalogQuery
	Rows  []catalogRow
	// Agents are those whose skills the person may choose.
	Agents     []string
	MayPublish bool
}

type catalogRow struct {
	api.Listing
	// HasPage says that the person may open the skill's own page.
	HasPage, MayChoose bool
}

func catalogQuery(v request) api.CatalogQuery {
	q := api.CatalogQuery{
		Show: api.ShowPublished, Search: v.param("search"), Sort: api.ByRelevance, Agent: v.param("agent"), After: v.param("after"),
	}
	if v.param("show") == string(api.ShowAdded) {
		q.Show = api.ShowAdded
	}
	return q
}

func (s *site) catalog(v request) (err error) {
	page := catalogPage{Query: catalogQuery(v), Agents: v.Choosers(), MayPublish: v.may(lifecycle.Publish, lifecycle.Target{})}
	if len(page.Agents) == 1 {
		page.Query.Agent = cmp.Or(page.Query.Agent, page.Agents[0])
	}
	if page.Catalog, err = v.Catalog(page.Query); err != nil {
		return err
	}
	for _, listing := range page.Skills {
		_, hidden := v.Summary(listing.Name, "")
		mayChoose := v.may(lifecycle.ChooseFor, lifecycle.Target{Skill: listing.Name, Token: page.Query.Agent})
		page.Rows = append(page.Rows, catalogRow{Listing: listing, HasPage: hidden == nil, MayChoose: mayChoose})
	}
	return s.render(v, http.StatusOK, "catalog", page)
}

// With is the address of this list's first page, with one parameter added.
func (p catalogPage) With(key, value string) string {
	return link("/catalog", "show", string(p.Query.Show), "agent", p.Query.Agent, "search", p.Query.Search, key, value)
}

// choose goes back to the row that its button was in.
func (s *site) choose(v request) error {
	page := catalogPage{Query: catalogQuery(v)}
	listing, err := v.Choose(v.r.Context(), v.param("skill"), api.Choice{Added: v.param("added") == "true", Agent: page.Query.Agent})
	if err != nil {
		return err
	}
	return v.redirect(page.With("after", page.Query.After) + "#skill-" + listing.Name)
}

func (s *site) publish(v request) error {
	p := api.Publication{Published: v.param("published") == "true", Public: v.param("public") == "true"}
	_, err := v.Publish(v.r.Context(), v.r.PathValue("name"), p)
	return v.backToSkill(err, "publish")
}
