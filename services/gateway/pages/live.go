package pages

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// refreshInterval is how soon an open page shows what changes without an event,
// such as a machine's report or a destination's health. One that nobody is using
// has idleRefreshInterval.
const refreshInterval, idleRefreshInterval = 3 * time.Second, 25 * time.Second

// live answers when an open page should be fetched again: once the log has moved on
// from the position that it has seen, or after its interval.
func (s *site) live(v request) error {
	seen, _ := strconv.ParseUint(v.param("seen"), 10, 64) // A bad value gives 0, which the log has passed.
	interval := refreshInterval
	if v.param("idle") == "true" {
		interval = idleRefreshInterval
	}
	ctx, cancel := context.WithTimeout(v.r.Context(), interval)
	defer cancel()
	v.AwaitEvent(ctx, seen)
	v.w.WriteHeader(http.StatusNoContent)
	return nil
}

// isRefresh reports whether an open page is asking, which takes only the regions that
// have data-refresh. It is a header, so that no link leads to a page with parts left out.
func (v request) isRefresh() bool { return v.r.Header.Get("Skillbus-Refresh") != "" }

// frame is what every page has around its own content.
func (s *site) frame(v request) error { return s.render(v, http.StatusOK, "frame", nil) }

// whileReadable serves a page of a version's files. They never change, so a
// refresh only asks whether they may still be read.
func (s *site) whileReadable(page func(request) error) func(request) error {
	return func(v request) error {
		isReadable := func(param string) bool {
			return v.param(param) == "" || v.CheckFiles(v.r.PathValue("name"), v.param(param)) == nil
		}
		if v.isRefresh() && isReadable("digest") && isReadable("from") {
			return s.frame(v)
		}
		return page(v)
	}
}

// refreshSource is where a page that answers a form is fetched again. It is "" for
// any other, which has its own address.
func (v request) refreshSource(template string) string {
	switch {
	case v.r.Method != http.MethodPost:
		return ""
	case template == "tokens", template == "sources":
		return "/" + template
	}
	return "/frame"
}
