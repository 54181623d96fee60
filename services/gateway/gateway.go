// Package gateway serves HTTP: the API under /v1, the review pages, and MCP. It
// holds no rules; each handler calls package app.
package gateway

import (
	_ "embed" // for the document
	"net/http"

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
	mcp := gw.authenticated(serveMCP)
	index := &publicIndex{gate: gw.gate, downloads: make(chan struct{}, maxPublicDownloads)}
	return []route{
		{"POST /v1/drafts", gw.authenticated(gw.submit)},
		{"GET /v1/skills", jsonResponse(gw, list)},
		{"GET /v1/skills/{name}", jsonResponse(gw, show)},
		{"GET /v1/skills/{name}/archive", gw.authenticated(download)},
		{"GET /v1/skills/{name}/diff", jsonResponse(gw, diff)},

		{"POST /v1/skills/{name}/decisions", jsonCall(gw, decide)},
		{"GET /v1/selection", jsonResponse(gw, selection)},
		{"POST /v1/bulk", jsonCall(gw, decideInBulk)},
		{"POST /v1/skills/{name}/erasures", jsonCall(gw, erase)},
		{"PUT /v1/skills/{name}/sharing", jsonCall(gw, share)},
		{"PUT /v1/skills/{name}/agent", jsonCall(gw, assign)},
		{"POST /v1/skills/{name}/rescan", jsonResponse(gw, rescan)},

		{"GET /v1/delivery", gw.delivery()},
		{"GET /v1/events", gw.authenticated(streamEvents)},
		{"GET /v1/activity", jsonResponse(gw, activity)},
		{"GET /v1/activity/export", gw.authenticated(export.Activity)},

		{reportRoute, withoutKeepAlive(jsonCall(gw, report))},
		{"GET /v1/fleet", jsonResponse(gw, fleet)},
		{"GET /v1/fleet/use", jsonResponse(gw, fleetUse)},
		{"DELETE /v1/fleet/machines/{id}", jsonResponse(gw, forgetMachine)},

		{"GET /v1/sources", jsonResponse(gw, listSources)},
		{"POST /v1/sources", jsonCall(gw, addSource)},
		{"GET /v1/sources/{scope}", jsonResponse(gw, showSource)},
		{"DELETE /v1/sources/{scope}", jsonResponse(gw, removeSource)},
		{"POST /v1/sources/{scope}/pull", jsonResponse(gw, pullSource)},
		{"POST /v1/skills/{name}/keep", jsonResponse(gw, keepSkill)},

		{"GET /v1/login", unauthenticated(gw.describeSignIn)},
		{"POST /v1/login", unauthenticated(gw.login)},
		{"GET /v1/me", jsonResponse(gw, showOwnToken)},
		{"GET /v1/tokens", jsonResponse(gw, listTokens)},
		{"POST /v1/tokens", jsonCall(gw, createToken)},
		{"DELETE /v1/tokens/{name}", jsonResponse(gw, revokeToken)},

		{"POST /v1/skills/{name}/runs", jsonResponse(gw, trigger)},
		{"GET /v1/skills/{name}/runs", jsonResponse(gw, listRuns)},
		{"GET /v1/skills/{name}/runs/{run}", jsonResponse(gw, showRun)},
		{"GET /v1/skills/{name}/runs/{run}/output", gw.authenticated(runOutput)},
		{"POST /v1/skills/{name}/runs/{run}/claim", jsonCall(gw, claimRun)},
		{"POST /v1/skills/{name}/runs/{run}/finish", jsonCall(gw, finishRun)},
		{"GET /v1/skills/{name}/runs/{run}/grant", jsonResponse(gw, runGrant)},
		{"GET /v1/runs/offered", jsonResponse(gw, offeredRuns)},
		{"GET /v1/runs/troubled", jsonResponse(gw, troubledRuns)},
		{"GET /v1/skills/{name}/grant", jsonResponse(gw, showGrant)},
		{"GET /v1/skills/{name}/check", jsonResponse(gw, checkUse)},

		{"GET /v1/catalog", jsonResponse(gw, browse)},
		{"PUT /v1/catalog/{name}", jsonCall(gw, choose)},
		{"PUT /v1/skills/{name}/publication", jsonCall(gw, publish)},
		{"GET /.well-known/agent-skills/index.json", gw.ifPublic(index.list)},
		{"GET /.well-known/agent-skills/{archive}", gw.ifPublic(index.download)},

		{"POST /mcp", mcp},
		{"GET /mcp", mcp}, // 405, which tells a client that no stream is offered

		{"GET /v1/verification", gw.streaming(lifecycle.Inspect, "application/json", verify)},
		{"GET /v1/backup", gw.streaming(lifecycle.Backup, "application/x-ndjson", backup)},
		{"POST /v1/resume", jsonResponse(gw, resume)},
		{"GET /v1/status", jsonResponse(gw, health)},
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
