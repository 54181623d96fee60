// Package gateway serves HTTP: the API under /v1, the review pages, and MCP. It
// holds no rules; each handler calls package app.
package gateway

import (
	_ "embed" // for the document
	"net/http"
	"slices"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/gateway/pages"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/config"
)

type gateway struct {
	gate   *app.Gate
	config config.Config
	// largeTransfers is a semaphore for the large skills that are in memory.
	largeTransfers chan struct{}
}

// route is one operation of the API.
type route struct {
	pattern string
	handler http.Handler
}

// New returns the handler of every path that the gateway serves. hosts are the
// names by which its listener is known, as [pages.New] takes them.
func New(g *app.Gate, c config.Config, hosts []string) http.Handler {
	gw := gateway{gate: g, config: c, largeTransfers: make(chan struct{}, maxLargeTransfers)}
	mux := http.NewServeMux()
	for _, route := range gw.routes() {
		mux.Handle(route.pattern, route.handler)
	}
	mux.HandleFunc("/v1/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, r, api.Refuse(api.NotFound, "the API has no %s %.200q; see /v1/openapi.yaml", r.Method, r.URL.Path))
	})
	mux.Handle("/", pages.New(g, hosts))
	return mux
}

func (gw gateway) routes() []route {
	return slices.Concat(gw.skillRoutes(), gw.tokenRoutes(), gw.runRoutes(), gw.agentRoutes(), gw.storeRoutes(), gw.statusRoutes())
}

func (gw gateway) statusRoutes() []route {
	return []route{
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

func (gw gateway) tokenRoutes() []route {
	return []route{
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
	}
}

func (gw gateway) login(w http.ResponseWriter, r *http.Request) error {
	login, err := decode[api.Login](w, r)
	if err != nil {
		return err
	}
	token, err := gw.gate.Login(r.Context(), login.Code)
	return reply(w, token, err)
}
