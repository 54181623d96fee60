package client

import (
	"context"
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
)

// Erase destroys the text of one version of a skill, or of every version. It
// cannot be undone.
func (c *Client) Erase(ctx context.Context, name string, e api.Erasure) (api.ErasureReport, error) {
	return sendJSON[api.ErasureReport](ctx, c, request{method: http.MethodPost, path: skillPath(name, "/erasures")}, e)
}
