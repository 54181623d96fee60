// Package pages serves the review pages. They are rendered here, load
// nothing from another host, and hold no rules: each one calls package app.
package pages

import (
	"embed"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"
	"golang.org/x/time/rate"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/sso"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

//go:embed templates static
var assets embed.FS

type site struct {
	gate *app.Gate
	// provider is nil unless people sign in at one.
	provider *sso.Provider
	// folders caches the last few versions by digest, since a large one is read a
	// chunk at a time. Each use first checks that the viewer may open the version.
	folders       *expirable.LRU[string, *folder]
	failedSignIns *rate.Limiter
}

// New returns the handler of every page. It answers for localhost, the gate's
// public URL and hosts, where 0.0.0.0 or :: stands for any IP address.
func New(g *app.Gate, hosts []string, provider *sso.Provider) http.Handler {
	s := &site{gate: g, provider: provider, failedSignIns: rate.NewLimiter(rate.Every(failureInterval), failureBurst)}
	s.folders = expirable.NewLRU[string, *folder](4, nil, 2*time.Minute)
	mux := http.NewServeMux()
	mux.Handle("GET /static/{file}", http.HandlerFunc(serveStatic))
	mux.Handle("GET /login", s.public(s.signInPage))
	mux.Handle("POST /login", s.public(s.signIn))
	if provider != nil {
		mux.Handle("GET /login/provider", s.public(s.toProvider))
		mux.Handle("GET "+sso.CallbackPath, s.public(s.fromProvider))
		mux.Handle("GET "+TerminalPath, s.requireSession(s.terminal))
		mux.Handle("POST "+TerminalPath, s.requireSession(s.terminal))
	}
	mux.Handle("POST /logout", s.public(s.signOut))
	mux.Handle("POST /continue", s.public(func(v request) error { return v.redirect(localPath(v.param("next"))) }))
	mux.Handle("/", s.public(func(request) error { return api.Refuse(api.NotFound, "there is no page at this address") }))
	for pattern, page := range map[string]func(request) error{
		"GET /{$}":       s.queue,
		"GET /live":      s.live,
		"GET /selection": s.selection,
		"POST /bulk":     s.bulk,
		"POST /skills/{name}/runs/{run}/dismissal": s.dismiss,
		"POST /dismissals":                         s.dismissAll,
		"GET /skills/{name}/next":                  s.nextDraft,
		"GET /skills/{name}":                       requireDigest(s.skill),
		"GET /skills/{name}/file":                  requireDigest(s.whileReadable(s.file)),
		"GET /skills/{name}/change":                requireDigest(s.whileReadable(s.change)),
		"POST /skills/{name}/permission":           s.permission,
		"POST /skills/{name}/decisions":            s.decide,
		"GET /skills/{name}/erase":                 requireDigest(s.confirmErasure),
		"POST /skills/{name}/erasures":             s.erase,
		"POST /skills/{name}/sharing":              s.share,
		"POST /skills/{name}/agent":                s.assign,
		"POST /skills/{name}/runs":                 s.trigger,
		"POST /skills/{name}/runs/{run}":           s.output,
		"GET /skills/{name}/runs/{run}":            s.run,
		"POST /skills/{name}/runs/{run}/allow":     s.allow,
		"GET /skills/{name}/history":               s.history,
		"GET /fleet":                               s.fleet,
		"GET /fleet/use":                           s.fleetUse,
		"GET /fleet/machines/{id}":                 s.fleet,
		"POST /fleet/machines/{id}/forget":         s.forgetMachine,
		"GET /runs":                                s.feed,
		"GET /catalog":                             s.catalog,
		"POST /catalog":                            s.choose,
		"POST /skills/{name}/publication":          s.publish,
		"GET /activity":                            s.activity,
		"GET /activity/export":                     exportActivity,
		"GET /sources":                             s.sources,
		"POST /sources":                            s.addSource,
		"POST /sources/{scope}/pull":               s.pullSource,
		"POST /sources/{scope}/remove":             s.removeSource,
		"POST /skills/{name}/deletion":             s.settleDeletion,
		"GET /frame":                               s.frame,
		"POST /resume":                             s.resume,
		"GET /schedule":                            s.schedule,
		"GET /tokens":                              s.tokens,
		"POST /tokens":                             s.createToken,
		"POST /tokens/{name}/revoke":               s.revokeToken,
		"POST /my-token":                           s.replaceToken,
	} {
		mux.Handle(pattern, s.requireSession(page))
	}
	return s.protect(hosts, mux)
}

// request is one request for a page. Its Caller is the signed-in person, if there is one.
type request struct {
	app.Caller
	w http.ResponseWriter
	r *http.Request
	// position is where the log stood before the page read anything.
	position uint64
}

func (v request) param(name string) string { return v.r.FormValue(name) }

// text is a textarea's value, whose lines a browser ends with CRLF.
func (v request) text(name string) string { return strings.ReplaceAll(v.param(name), "\r\n", "\n") }

func (v request) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// may says whether to offer a button.
func (v request) may(action lifecycle.Action, on lifecycle.Target) bool {
	return v.Authorize(action, on) == nil
}
