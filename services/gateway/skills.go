package gateway

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func skillsQuery(r *http.Request) (api.Query, error) {
	status, err := api.ParseStatus(r.FormValue("status"))
	return api.Query{
		Status: status, Agent: r.FormValue("agent"), Category: r.FormValue("category"), Tag: r.FormValue("tag"),
		Search: r.FormValue("search"),
	}, err
}

func list(r *http.Request, c app.Caller) (api.Page, error) {
	q, badStatus := skillsQuery(r)
	limit, badLimit := param(r, "limit", strconv.Atoi)
	if err := cmp.Or(badStatus, badLimit); err != nil {
		return api.Page{}, err
	}
	q.Sort, q.After, q.Limit = api.Sort(r.FormValue("sort")), r.FormValue("after"), limit
	return c.List(q)
}

func download(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	archive, size, err := c.Archive(r.Context(), r.PathValue("name"), r.FormValue("digest"))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-tar")
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	setWriteTimeout(w, transferTimeout)
	_, _ = io.Copy(w, archive) // A failure leaves the body short of its length, which the client sees.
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
	body, err := openBody(w, r, skill.MaxArchiveSize, transferTimeout)
	if err != nil {
		return err
	}
	query := r.URL.Query()
	options := api.SubmitOptions{
		Wait: wait, Watcher: watcher, Project: project,
		Agent: query.Get("agent"), Scope: query.Get("scope"), Base: query.Get("base"), Replaces: query.Get("replaces"),
	}
	receipt, err := c.SubmitFrom(r.Context(), bus.Upload{Options: options, JSON: format == "application/json"}, body, body.maxSize())
	// A client that is still sending might miss the refusal.
	_, _ = io.Copy(io.Discard, body)
	return reply(w, receipt, err)
}

func show(r *http.Request, c app.Caller) (api.Detail, error) {
	if r.FormValue("past") == "recent" {
		return c.ShowRecent(r.Context(), r.PathValue("name"), r.FormValue("digest"))
	}
	return c.Show(r.Context(), r.PathValue("name"), r.FormValue("digest"))
}

func diff(r *http.Request, c app.Caller) (api.Diff, error) {
	return c.Diff(r.Context(), r.PathValue("name"), r.FormValue("from"), r.FormValue("to"))
}

func showGrant(r *http.Request, c app.Caller) (api.Grant, error) {
	return c.Grant(r.PathValue("name"))
}

func checkUse(r *http.Request, c app.Caller) (api.Verdict, error) {
	use, err := api.ParseUse(r.URL.RawQuery)
	if err != nil {
		return api.Verdict{}, err
	}
	grant, err := c.Grant(r.PathValue("name"))
	return grant.Check(use), err
}
