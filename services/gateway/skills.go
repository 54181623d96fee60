package gateway

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

func (gw gateway) skillRoutes() []route {
	return []route{
		{"POST /v1/drafts", gw.authenticated(gw.submit)},
		{"GET /v1/skills", answering(gw, list)},
		{"GET /v1/skills/{name}", answering(gw, func(r *http.Request, c app.Caller) (api.Detail, error) {
			return c.Show(r.Context(), r.PathValue("name"), r.FormValue("digest"))
		})},
		{"GET /v1/skills/{name}/archive", gw.authenticated(download)},
		{"GET /v1/skills/{name}/diff", answering(gw, func(r *http.Request, c app.Caller) (api.Diff, error) {
			return c.Diff(r.Context(), r.PathValue("name"), r.FormValue("from"), r.FormValue("to"))
		})},
		{"POST /v1/skills/{name}/decisions", exchanging(gw, func(r *http.Request, c app.Caller, d api.Decision) (api.Outcome, error) {
			return c.Decide(r.Context(), r.PathValue("name"), d)
		})},
		{"PUT /v1/skills/{name}/sharing", exchanging(gw, func(r *http.Request, c app.Caller, s api.Sharing) (api.Summary, error) {
			return c.Share(r.Context(), r.PathValue("name"), s)
		})},
		{"PUT /v1/skills/{name}/agent", exchanging(gw, func(r *http.Request, c app.Caller, a api.Assignment) (api.Summary, error) {
			return c.Assign(r.Context(), r.PathValue("name"), a)
		})},
		{"POST /v1/skills/{name}/rescan", answering(gw, func(r *http.Request, c app.Caller) (api.Rescan, error) {
			return c.Rescan(r.Context(), r.PathValue("name"))
		})},
		{"GET /v1/delivery", answering(gw, func(r *http.Request, c app.Caller) (api.Delivery, error) {
			return c.Delivery(r.Context(), r.FormValue("project"), r.FormValue("after"))
		})},
		{"GET /v1/events", gw.authenticated(streamEvents)},
	}
}

func list(r *http.Request, c app.Caller) (api.Page, error) {
	status, err := api.ParseStatus(r.FormValue("status"))
	if err != nil {
		return api.Page{}, err
	}
	limit, err := param(r, "limit", strconv.Atoi)
	if err != nil {
		return api.Page{}, err
	}
	return c.List(api.Query{
		Status: status, Agent: r.FormValue("agent"), Category: r.FormValue("category"), Tag: r.FormValue("tag"),
		Search: r.FormValue("search"), After: r.FormValue("after"), Limit: limit,
	})
}

func download(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	bundle, err := c.Files(r.Context(), r.PathValue("name"), r.FormValue("digest"))
	if err != nil {
		return err
	}
	archive := bundle.Pack()
	w.Header().Set("Content-Type", "application/x-tar")
	w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
	allowAnswer(w, transferTimeout)
	_, _ = w.Write(archive)
	return nil
}

// resolveName gives the handler of a skill's route that skill's full name.
func resolveName(r *http.Request, c app.Caller) error {
	if !strings.Contains(r.Pattern, "/skills/{name}") {
		return nil
	}
	name, err := c.Resolve(r.PathValue("name"))
	r.SetPathValue("name", name)
	return err
}
