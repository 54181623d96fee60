package gateway

import (
	"net/http"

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

func checkUse(r *http.Request, c app.Caller) (api.Verdict, error) {
	use, err := api.ParseUse(r.URL.RawQuery)
	if err != nil {
		return api.Verdict{}, err
	}
	grant, err := c.Grant(r.PathValue("name"))
	return grant.Check(use), err
}
