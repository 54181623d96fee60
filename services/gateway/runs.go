package gateway

import (
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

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

func listRuns(r *http.Request, c app.Caller) (api.Runs, error) {
	return listOfRuns(c.Runs(r.PathValue("name")))
}

func showRun(r *http.Request, c app.Caller) (api.Run, error) {
	return c.Run(r.Context(), r.PathValue("name"), r.PathValue("run"), api.RunStatus(r.FormValue("while")))
}

func claimRun(r *http.Request, c app.Caller, claim api.Claim) (api.Run, error) {
	return c.Claim(r.Context(), r.PathValue("name"), r.PathValue("run"), claim)
}

func finishRun(r *http.Request, c app.Caller, end api.Ending) (api.Run, error) {
	return c.Finish(r.Context(), r.PathValue("name"), r.PathValue("run"), end)
}

func runGrant(r *http.Request, c app.Caller) (api.Grant, error) {
	return c.RunGrant(r.PathValue("name"), r.PathValue("run"))
}

func offeredRuns(r *http.Request, c app.Caller) (api.Runs, error) {
	wait, err := param(r, "wait", strconv.ParseBool)
	if err != nil {
		return api.Runs{}, err
	}
	return listOfRuns(c.Offers(r.Context(), wait))
}

func troubledRuns(_ *http.Request, c app.Caller) (api.Runs, error) {
	return listOfRuns(c.TroubledRuns())
}
