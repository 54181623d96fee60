package gateway

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func (gw gateway) skillRoutes() []route {
	return []route{
		{"POST /v1/drafts", gw.authenticated(gw.submit)},
		{"GET /v1/skills", jsonResponse(gw, list)},
		{"GET /v1/skills/{name}", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Detail, error) {
			return c.Show(r.Context(), r.PathValue("name"), r.FormValue("digest"))
		})},
		{"GET /v1/skills/{name}/archive", gw.authenticated(download)},
		{"GET /v1/skills/{name}/diff", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Diff, error) {
			return c.Diff(r.Context(), r.PathValue("name"), r.FormValue("from"), r.FormValue("to"))
		})},
		{"POST /v1/skills/{name}/decisions", jsonCall(gw, func(r *http.Request, c app.Caller, d api.Decision) (api.Outcome, error) {
			return c.Decide(r.Context(), r.PathValue("name"), d)
		})},
		{"PUT /v1/skills/{name}/sharing", jsonCall(gw, func(r *http.Request, c app.Caller, s api.Sharing) (api.Summary, error) {
			return c.Share(r.Context(), r.PathValue("name"), s)
		})},
		{"PUT /v1/skills/{name}/agent", jsonCall(gw, func(r *http.Request, c app.Caller, a api.Assignment) (api.Summary, error) {
			return c.Assign(r.Context(), r.PathValue("name"), a)
		})},
		{"POST /v1/skills/{name}/rescan", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Rescan, error) {
			return c.Rescan(r.Context(), r.PathValue("name"))
		})},
		{"GET /v1/delivery", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Delivery, error) {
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
	setWriteTimeout(w, transferTimeout)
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

const (
	// maxLargeTransfers bounds the memory that skills of up to 50 MiB take on
	// their way from and to agents.
	maxLargeTransfers = 4
	transferTimeout   = 2 * time.Minute
)

// submit takes a draft as a tar archive of its folder, or as JSON fields.
func (gw gateway) submit(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	wait, badWait := param(r, "wait", strconv.ParseBool)
	watcher, badWatcher := param(r, "watcher", strconv.ParseBool)
	project, badProject := param(r, "project", strconv.ParseBool)
	format := mediaType(r)
	if err := cmp.Or(c.Authorize(lifecycle.Submit, lifecycle.Target{}), badWait, badWatcher, badProject); err != nil {
		return err
	}
	if format != "application/json" && format != "application/x-tar" {
		return api.Refuse(api.Invalid, "send a draft with Content-Type application/json for fields, or application/x-tar for a folder")
	}
	body, err := readBody(w, r, skill.MaxArchiveSize, transferTimeout)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	options := api.SubmitOptions{
		Wait: wait, Watcher: watcher, Project: project,
		Agent: query.Get("agent"), Scope: query.Get("scope"), Base: query.Get("base"), Replaces: query.Get("replaces"),
	}
	receipt, err := c.Submit(r.Context(), bus.Upload{Options: options, JSON: format == "application/json", Inline: body})
	return reply(w, receipt, err)
}
