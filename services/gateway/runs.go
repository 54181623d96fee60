package gateway

import (
	"net/http"
	"strconv"
	"sync"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
)

func (gw gateway) runRoutes() []route {
	offers := sync.OnceValue(gw.gate.NewOfferIndex)
	return []route{
		{"POST /v1/skills/{name}/runs", jsonResponse(gw, trigger)},
		{"GET /v1/skills/{name}/runs", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Runs, error) {
			return listOfRuns(c.Runs(r.PathValue("name")))
		})},
		{"GET /v1/skills/{name}/runs/{run}", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Run, error) {
			return c.Run(r.Context(), r.PathValue("name"), r.PathValue("run"), api.RunStatus(r.FormValue("while")))
		})},
		{"GET /v1/skills/{name}/runs/{run}/output", gw.authenticated(runOutput)},
		{"POST /v1/skills/{name}/runs/{run}/claim", jsonCall(gw, func(r *http.Request, c app.Caller, claim api.Claim) (api.Run, error) {
			return c.Claim(r.Context(), r.PathValue("name"), r.PathValue("run"), claim)
		})},
		{"POST /v1/skills/{name}/runs/{run}/finish", jsonCall(gw, func(r *http.Request, c app.Caller, end api.Ending) (api.Run, error) {
			return c.Finish(r.Context(), r.PathValue("name"), r.PathValue("run"), end)
		})},
		{"GET /v1/skills/{name}/runs/{run}/grant", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Grant, error) {
			return c.RunGrant(r.PathValue("name"), r.PathValue("run"))
		})},
		{"GET /v1/runs/offered", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Runs, error) {
			wait, err := param(r, "wait", strconv.ParseBool)
			if err != nil {
				return api.Runs{}, err
			}
			return listOfRuns(c.Offers(r.Context(), offers(), wait))
		})},
		{"GET /v1/runs/troubled", jsonResponse(gw, func(_ *http.Request, c app.Caller) (api.Runs, error) {
			return listOfRuns(c.TroubledRuns())
		})},
		{"GET /v1/skills/{name}/grant", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Grant, error) {
			return c.Grant(r.PathValue("name"))
		})},
		{"GET /v1/skills/{name}/check", jsonResponse(gw, checkUse)},
	}
}

func listOfRuns(runs []api.Run, err error) (api.Runs, error) { return api.Runs{Runs: runs}, err }

func trigger(r *http.Request, c app.Caller) (api.Run, error) {
	return c.Trigger(r.Context(), r.PathValue("name"), r.Header.Get("Idempotency-Key"))
}

func runOutput(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	output, err := c.RunOutput(r.Context(), r.PathValue("name"), r.PathValue("run"))
	if err == nil {
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = w.Write(output)
	}
	return err
}

// checkUse refuses a parameter that it cannot read, since to pass over one
// would answer yes to a question that was not asked.
func checkUse(r *http.Request, c app.Caller) (api.Verdict, error) {
	if err := r.ParseForm(); err != nil {
		return api.Verdict{}, api.Refuse(api.Invalid, "the query cannot be read: %v", err)
	}
	use := api.Use{Tools: r.Form["tool"], Hosts: r.Form["host"]}
	for key := range r.Form {
		if key != "tool" && key != "host" && key != "level" {
			return api.Verdict{}, api.Refuse(api.Invalid, "%.80q is not a parameter; use tool, host and level", key)
		}
	}
	for _, text := range r.Form["level"] {
		level, err := skill.ParseLevel(text)
		if err != nil {
			return api.Verdict{}, api.Refuse(api.Invalid, "%v", err)
		}
		use.Level = max(use.Level, level)
	}
	grant, err := c.Grant(r.PathValue("name"))
	return grant.Check(use), err
}
