package gateway

import (
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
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
