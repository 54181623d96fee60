package gateway

import (
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

const reportRoute = "PUT /v1/report"

func report(r *http.Request, c app.Caller, report api.Report) (api.Reported, error) {
	return c.Report(r.Context(), report)
}

// withoutKeepAlive closes each connection, or a fleet would keep a second one for each machine.
func withoutKeepAlive(h jsonHandler) jsonHandler {
	next := h.Handler
	h.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 1 {
			w.Header().Set("Connection", "close")
		}
		next.ServeHTTP(w, r)
	})
	return h
}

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

func fleetUse(r *http.Request, c app.Caller) (api.FleetUse, error) {
	return c.FleetUse(r.Context())
}

func forgetMachine(r *http.Request, c app.Caller) (api.Machine, error) {
	return c.ForgetMachine(r.Context(), r.PathValue("id"))
}
