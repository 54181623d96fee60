package gateway

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/export"
	"github.com/skillbus/skillbus/services/internal/app"
)

// streamEvents writes the log as one CloudEvent a line.
func streamEvents(w http.ResponseWriter, r *http.Request, c app.Caller) error {
	after, badAfter := param(r, "after", parsePosition)
	follow, badFollow := param(r, "follow", strconv.ParseBool)
	if err := cmp.Or(badAfter, badFollow); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	lines, started := json.NewEncoder(w), false
	err := c.Events(r.Context(), after, follow,
		func(e events.Event) error {
			started = true
			setWriteTimeout(w, transferTimeout)
			return lines.Encode(e)
		},
		func() {
			started = true
			connection := http.NewResponseController(w)
			_ = connection.Flush()
			// The next event may be long in coming.
			_ = connection.SetWriteDeadline(time.Time{})
		})
	if err != nil && started {
		// Too late for a status. A broken connection tells the client that
		// this was not the whole log.
		panic(http.ErrAbortHandler)
	}
	return err
}

func activity(r *http.Request, c app.Caller) (api.ActivityPage, error) {
	before, badBefore := param(r, "before", parsePosition)
	limit, badLimit := param(r, "limit", strconv.Atoi)
	if err := cmp.Or(badBefore, badLimit); err != nil {
		return api.ActivityPage{}, err
	}
	q := export.Query(r)
	q.Before, q.Limit = before, limit
	return c.Activity(r.Context(), q)
}
