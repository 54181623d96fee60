package gateway

import (
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func decide(r *http.Request, c app.Caller, d api.Decision) (api.Outcome, error) {
	return c.Decide(r.Context(), r.PathValue("name"), d)
}

func decideInBulk(r *http.Request, c app.Caller, b api.Bulk) (api.BulkReport, error) {
	return c.Bulk(r.Context(), b)
}

func erase(r *http.Request, c app.Caller, e api.Erasure) (api.ErasureReport, error) {
	return c.Erase(r.Context(), r.PathValue("name"), e)
}

func share(r *http.Request, c app.Caller, s api.Sharing) (api.Summary, error) {
	return c.Share(r.Context(), r.PathValue("name"), s)
}

func assign(r *http.Request, c app.Caller, a api.Assignment) (api.Summary, error) {
	return c.Assign(r.Context(), r.PathValue("name"), a)
}

func rescan(r *http.Request, c app.Caller) (api.Rescan, error) {
	return c.Rescan(r.Context(), r.PathValue("name"))
}

func selection(r *http.Request, c app.Caller) (api.Selection, error) {
	q, err := skillsQuery(r)
	if err != nil {
		return api.Selection{}, err
	}
	return c.Selection(lifecycle.QueueQuery{Query: q})
}
