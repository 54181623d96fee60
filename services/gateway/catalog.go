package gateway

import (
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

func choose(r *http.Request, c app.Caller, choice api.Choice) (api.Listing, error) {
	return c.Choose(r.Context(), r.PathValue("name"), choice)
}

func publish(r *http.Request, c app.Caller, p api.Publication) (api.Summary, error) {
	return c.Publish(r.Context(), r.PathValue("name"), p)
}

func browse(r *http.Request, c app.Caller) (api.Catalog, error) {
	limit, err := param(r, "limit", strconv.Atoi)
	if err != nil {
		return api.Catalog{}, err
	}
	return c.Catalog(api.CatalogQuery{
		Show: api.CatalogView(r.FormValue("show")), Search: r.FormValue("search"), Agent: r.FormValue("agent"),
		Sort: api.Sort(r.FormValue("sort")), After: r.FormValue("after"), Limit: limit,
	})
}
