package client

import (
	"context"
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
)

// Selection lists every skill that q's filters select, as Bulk takes them.
func (c *Client) Selection(ctx context.Context, q api.Query) (api.Selection, error) {
	return get[api.Selection](ctx, c, "/v1/selection", params(
		"status", string(q.Status), "agent", q.Agent, "category", q.Category, "tag", q.Tag, "search", q.Search))
}

// Bulk approves, rejects or publishes up to [api.MaxBulk] versions.
func (c *Client) Bulk(ctx context.Context, b api.Bulk) (api.BulkReport, error) {
	return sendJSON[api.BulkReport](ctx, c, request{method: http.MethodPost, path: "/v1/bulk"}, b)
}
