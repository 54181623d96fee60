package gateway

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	// largeUploadsAtOnce bounds the memory that skills of up to 50 MiB take on
	// their way from and to agents.
	largeUploadsAtOnce = 4
	transferTimeout    = 2 * time.Minute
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
