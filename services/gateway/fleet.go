package gateway

import (
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

const reportRoute = "PUT /v1/report"

func fleet(r *http.Request, c app.Caller) (api.Fleet, error) {
	limit, err := param(r, "limit", strconv.Atoi)
	if err != nil {
		return api.Fleet{}, err
	}
	return c.Fleet(r.Context(), api.FleetQuery{
		Skill: r.FormValue("skill"), ID: r.FormValue("id"), Agent: r.FormValue("agent"), Search: r.FormValue("search"),
		Only: api.FleetFilter(r.FormValue("only")), After: r.FormValue("after"), Limit: limit,
	})
}
