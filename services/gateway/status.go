package gateway

import (
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
)

func (gw gateway) statusRoutes() []route {
	return []route{
		{"GET /v1/status", answering(gw, func(r *http.Request, c app.Caller) (api.Health, error) {
			return c.Health(r.Context())
		})},
		{"GET /v1/openapi.yaml", open(serveOpenAPI)},
	}
}
