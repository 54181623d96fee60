package gateway

import (
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

func addSource(r *http.Request, c app.Caller, request api.SourceRequest) (api.Source, error) {
	return c.AddSource(r.Context(), request)
}

func listSources(_ *http.Request, c app.Caller) ([]api.Source, error) { return c.Sources() }

func showSource(r *http.Request, c app.Caller) (api.Source, error) {
	wait, err := param(r, "wait", strconv.ParseBool)
	if err != nil {
		return api.Source{}, err
	}
	return c.Source(r.Context(), r.PathValue("scope"), wait)
}

func pullSource(r *http.Request, c app.Caller) (api.Source, error) {
	return c.PullSource(r.Context(), r.PathValue("scope"))
}

func removeSource(r *http.Request, c app.Caller) (api.Source, error) {
	return c.RemoveSource(r.Context(), r.PathValue("scope"))
}

func keepSkill(r *http.Request, c app.Caller) (api.Summary, error) {
	return c.Keep(r.Context(), r.PathValue("name"))
}
