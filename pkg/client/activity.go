package client

import (
	"context"
	"io"
	"net/http"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
)

// Activity returns one page of who did what, newest first.
func (c *Client) Activity(ctx context.Context, q api.ActivityQuery) (api.ActivityPage, error) {
	return get[api.ActivityPage](ctx, c, "/v1/activity", params(
		"by", q.By, "skill", q.Skill, "from", q.From, "to", q.To, "before", strconv.FormatUint(q.Before, 10), "limit", strconv.Itoa(q.Limit)))
}

// ExportActivity streams all that q selects, oldest first, and the caller closes
// it. Reading fails if the server cannot finish.
func (c *Client) ExportActivity(ctx context.Context, q api.ActivityQuery, format api.ExportFormat) (io.ReadCloser, error) {
	query := params("by", q.By, "skill", q.Skill, "from", q.From, "to", q.To, "format", string(format))
	return c.send(ctx, request{method: http.MethodGet, path: "/v1/activity/export", query: query})
}
