package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
)

// AddSource adds a source, or changes the settings of one that has the same
// repository. It then does as PullSource does.
func (c *Client) AddSource(ctx context.Context, r api.SourceRequest) (api.Source, error) {
	return sendJSON[api.Source](ctx, c, request{method: http.MethodPost, path: "/v1/sources"}, r)
}

// PullSource looks at a source's repository now. The drafts follow; see Source.
// A repository that fails is a result, not an error.
func (c *Client) PullSource(ctx context.Context, scope string) (api.Source, error) {
	return receiveJSON[api.Source](ctx, c, request{method: http.MethodPost, path: sourcePath(scope) + "/pull"})
}

// Source describes a source. With wait, the server holds the answer while the
// source is busy, for up to 50 seconds.
func (c *Client) Source(ctx context.Context, scope string, wait bool) (api.Source, error) {
	return get[api.Source](ctx, c, sourcePath(scope), url.Values{"wait": {strconv.FormatBool(wait)}})
}

// Sources lists the sources, by scope.
func (c *Client) Sources(ctx context.Context) ([]api.Source, error) {
	return get[[]api.Source](ctx, c, "/v1/sources", nil)
}

// RemoveSource ends a source, and returns it as it was. Its waiting drafts are
// withdrawn, and its active skills stay.
func (c *Client) RemoveSource(ctx context.Context, scope string) (api.Source, error) {
	return receiveJSON[api.Source](ctx, c, request{method: http.MethodDelete, path: sourcePath(scope)})
}

// Keep leaves a skill active although its source has deleted it.
func (c *Client) Keep(ctx context.Context, name string) (api.Summary, error) {
	return receiveJSON[api.Summary](ctx, c, request{method: http.MethodPost, path: skillPath(name, "/keep")})
}

func sourcePath(scope string) string { return "/v1/sources/" + url.PathEscape(scope) }
