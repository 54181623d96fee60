// Package gateway serves HTTP: the API under /v1, the review pages, and MCP. It
// holds no rules; each handler calls package app.
package gateway

import (
	_ "embed" // for the document
	"net/http"
	"strconv"
	"sync"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/export"
	"github.com/skillbus/skillbus/services/gateway/pages"
	"github.com/skillbus/skillbus/services/gateway/sso"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

type gateway struct {
	gate   *app.Gate
	config config.Config
	// largeTransfers is a semaphore for the large skills that are on their way.
	largeTransfers chan struct{}
}

// route is one operation of the API.
type route struct {
	pattern string
	handler http.Handler
}

// New returns the handler of every path that the gateway serves. hosts are the
// names by which its listener is known, as [pages.New] takes them. provider may be nil.
func New(g *app.Gate, c config.Config, hosts []string, provider *sso.Provider) http.Handler {
	gw := gateway{gate: g, config: c, largeTransfers: make(chan struct{}, maxLargeTransfers)}
	mux := http.NewServeMux()
	for _, route := range gw.routes() {
		mux.Handle(route.pattern, route.handler)
	}
	mux.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, r, api.Refuse(api.NotFound, "the API has no %s %.200q; see /v1/openapi.yaml", r.Method, r.URL.Path))
	})
	mux.Handle("/", pages.New(g, hosts, provider))
	return mux
}

// routes lists every operation of the API. Tests check openapi.yaml against it.
func (gw gateway) routes() []route {
	offers := sync.OnceValue(gw.gate.NewOfferIndex)
	mcp := gw.authenticated(serveMCP)
	index := &publicIndex{gate: gw.gate, downloads: make(chan struct{}, maxPublicDownloads)}
	return []route{
		{"POST /v1/drafts", gw.authenticated(gw.submit)},
		{"GET /v1/skills", jsonResponse(gw, list)},
		{"GET /v1/skills/{name}", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Detail, error) {
			if r.FormValue("past") == "recent" {
				return c.ShowRecent(r.Context(), r.PathValue("name"), r.FormValue("digest"))
			}
			return c.Show(r.Context(), r.PathValue("name"), r.FormValue("digest"))
		})},
		{"GET /v1/skills/{name}/archive", gw.authenticated(download)},
		{"GET /v1/skills/{name}/diff", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Diff, error) {
			return c.Diff(r.Context(), r.PathValue("name"), r.FormValue("from"), r.FormValue("to"))
		})},
		{"POST /v1/skills/{name}/decisions", jsonCall(gw, func(r *http.Request, c app.Caller, d api.Decision) (api.Outcome, error) {
			return c.Decide(r.Context(), r.PathValue("name"), d)
		})},
		{"GET /v1/selection", jsonResponse(gw, selection)},
		{"POST /v1/bulk", jsonCall(gw, func(r *http.Request, c app.Caller, b api.Bulk) (api.BulkReport, error) {
			return c.Bulk(r.Context(), b)
		})},
		{"POST /v1/skills/{name}/erasures", jsonCall(gw, func(r *http.Request, c app.Caller, e api.Erasure) (api.ErasureReport, error) {
			return c.Erase(r.Context(), r.PathValue("name"), e)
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
		{"GET /v1/delivery", gw.delivery()},
		{"GET /v1/events", gw.authenticated(streamEvents)},
		{"GET /v1/activity", jsonResponse(gw, activity)},
		{"GET /v1/activity/export", gw.authenticated(export.Activity)},

		{reportRoute, gw.report()},
		{"GET /v1/fleet", jsonResponse(gw, fleet)},
		{"GET /v1/fleet/use", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.FleetUse, error) {
			return c.FleetUse(r.Context())
		})},
		{"DELETE /v1/fleet/machines/{id}", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Machine, error) {
			return c.ForgetMachine(r.Context(), r.PathValue("id"))
		})},

		{"GET /v1/sources", jsonResponse(gw, listSources)},
		{"POST /v1/sources", jsonCall(gw, addSource)},
		{"GET /v1/sources/{scope}", jsonResponse(gw, showSource)},
		{"DELETE /v1/sources/{scope}", jsonResponse(gw, removeSource)},
		{"POST /v1/sources/{scope}/pull", jsonResponse(gw, pullSource)},
		{"POST /v1/skills/{name}/keep", jsonResponse(gw, keepSkill)},

		{"GET /v1/login", unauthenticated(gw.describeSignIn)},
		{"POST /v1/login", unauthenticated(gw.login)},
		{"GET /v1/me", jsonResponse(gw, func(_ *http.Request, c app.Caller) (api.Token, error) {
			return c.Token(), nil
		})},
		{"GET /v1/tokens", jsonResponse(gw, func(_ *http.Request, c app.Caller) ([]api.Token, error) {
			return c.Tokens()
		})},
		{"POST /v1/tokens", jsonCall(gw, func(r *http.Request, c app.Caller, t api.TokenRequest) (api.IssuedToken, error) {
			return c.CreateToken(r.Context(), t)
		})},
		{"DELETE /v1/tokens/{name}", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Revocation, error) {
			return c.RevokeToken(r.Context(), r.PathValue("name"), r.URL.Query().Get("id"))
		})},

		{"POST /v1/skills/{name}/runs", jsonResponse(gw, trigger)},
		{"GET /v1/skills/{name}/runs", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Runs, error) {
			return listOfRuns(c.Runs(r.PathValue("name")))
		})},
		{"GET /v1/skills/{name}/runs/{run}", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Run, error) {
			return c.Run(r.Context(), r.PathValue("name"), r.PathValue("run"), api.RunStatus(r.FormValue("while")))
		})},
		{"GET /v1/skills/{name}/runs/{run}/output", gw.authenticated(runOutput)},
		{"POST /v1/skills/{name}/runs/{run}/claim", jsonCall(gw, func(r *http.Request, c app.Caller, claim api.Claim) (api.Run, error) {
			return c.Claim(r.Context(), r.PathValue("name"), r.PathValue("run"), claim)
		})},
		{"POST /v1/skills/{name}/runs/{run}/finish", jsonCall(gw, func(r *http.Request, c app.Caller, end api.Ending) (api.Run, error) {
			return c.Finish(r.Context(), r.PathValue("name"), r.PathValue("run"), end)
		})},
		{"GET /v1/skills/{name}/runs/{run}/grant", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Grant, error) {
			return c.RunGrant(r.PathValue("name"), r.PathValue("run"))
		})},
		{"GET /v1/runs/offered", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Runs, error) {
			wait, err := param(r, "wait", strconv.ParseBool)
			if err != nil {
				return api.Runs{}, err
			}
			return listOfRuns(c.Offers(r.Context(), offers(), wait))
		})},
		{"GET /v1/runs/troubled", jsonResponse(gw, func(_ *http.Request, c app.Caller) (api.Runs, error) {
			return listOfRuns(c.TroubledRuns())
		})},
		{"GET /v1/skills/{name}/grant", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Grant, error) {
			return c.Grant(r.PathValue("name"))
		})},
		{"GET /v1/skills/{name}/check", jsonResponse(gw, checkUse)},

		{"GET /v1/catalog", jsonResponse(gw, browse)},
		{"PUT /v1/catalog/{name}", jsonCall(gw, func(r *http.Request, c app.Caller, choice api.Choice) (api.Listing, error) {
			return c.Choose(r.Context(), r.PathValue("name"), choice)
		})},
		{"PUT /v1/skills/{name}/publication", jsonCall(gw, func(r *http.Request, c app.Caller, p api.Publication) (api.Summary, error) {
			return c.Publish(r.Context(), r.PathValue("name"), p)
		})},
		{"POST /mcp", mcp},
		{"GET /mcp", mcp}, // 405, which tells a client that no stream is offered
		{"GET /.well-known/agent-skills/index.json", gw.ifPublic(index.list)},
		{"GET /.well-known/agent-skills/{archive}", gw.ifPublic(index.download)},

		{"GET /v1/verification", gw.streamStore(lifecycle.Inspect, "application/json", verify)},
		{"GET /v1/backup", gw.streamStore(lifecycle.Backup, "application/x-ndjson", backup)},
		{"POST /v1/resume", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Resumption, error) {
			held := c.IsHeld()
			return api.Resumption{Lifted: held}, c.Resume(r.Context())
		})},

		{"GET /v1/status", jsonResponse(gw, func(r *http.Request, c app.Caller) (api.Health, error) {
			return c.Health(r.Context())
		})},
		{"GET /v1/openapi.yaml", unauthenticated(serveOpenAPI)},
	}
}

//go:embed openapi.yaml
var openAPI []byte

func serveOpenAPI(w http.ResponseWriter, _ *http.Request) error {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(openAPI)
	return nil
}

func (gw gateway) describeSignIn(w http.ResponseWriter, _ *http.Request) error {
	var offer api.SignIn
	if gw.config.OIDC != nil {
		offer.TerminalURL = gw.gate.PublicURL + pages.TerminalPath
	}
	return reply(w, offer, nil)
}

func (gw gateway) login(w http.ResponseWriter, r *http.Request) error {
	login, err := decode[api.Login](w, r)
	if err != nil {
		return err
	}
	token, err := gw.gate.Login(r.Context(), login.Code)
	return reply(w, token, err)
}
