package runner

import (
	"crypto/subtle"
	"encoding/json"
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// runAPI stands in for the server inside a sandbox, so that the agent's token
// stays outside. To the holder of token it says what this run may use, and no more.
func (j *job) runAPI(token string) http.Handler {
	forbidden := api.Refuse(api.Forbidden, "inside a run, skillbus answers only what that run may use; see skillbus check")
	grant := func(r *http.Request) (api.Grant, error) {
		bare := skill.BareName(j.run.Skill)
		if name, run := r.PathValue("name"), r.PathValue("run"); name != j.run.Skill && name != bare || run != "" && run != j.run.ID {
			return api.Grant{}, forbidden
		}
		return j.Client.RunGrant(r.Context(), j.run.Skill, j.run.ID)
	}
	mux := http.NewServeMux()
	mux.Handle("/", jsonHandler(token, func(*http.Request) (struct{}, error) { return struct{}{}, forbidden }))
	mux.Handle("GET /v1/skills/{name}/grant", jsonHandler(token, grant))
	mux.Handle("GET /v1/skills/{name}/runs/{run}/grant", jsonHandler(token, grant))
	mux.Handle("GET /v1/skills/{name}/check", jsonHandler(token, func(r *http.Request) (api.Verdict, error) {
		use, err := api.ParseUse(r.URL.RawQuery)
		if err != nil {
			return api.Verdict{}, err
		}
		g, err := grant(r)
		return g.Check(use), err
	}))
	return mux
}

func jsonHandler[Answer any](token string, ask func(*http.Request) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body Answer
		err := api.Refuse(api.Unauthenticated, "this is not the run's token; send the one in SKILLBUS_TOKEN")
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) == 1 {
			body, err = ask(r)
		}
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			w.WriteHeader(api.RefusalOf(err).Code.HTTPStatus())
			_ = json.NewEncoder(w).Encode(api.RefusalOf(err))
			return
		}
		_ = json.NewEncoder(w).Encode(body)
	}
}
