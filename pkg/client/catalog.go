package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
)

// Catalog searches the active versions that the token receives. Every word must
// be in the name, description, category or tags.
func (c *Client) Catalog(ctx context.Context, search string) (api.Catalog, error) {
	return c.Browse(ctx, api.CatalogQuery{Search: search})
}

// Browse returns one page of the catalogue.
func (c *Client) Browse(ctx context.Context, q api.CatalogQuery) (api.Catalog, error) {
	return get[api.Catalog](ctx, c, "/v1/catalog", params(
		"show", string(q.Show), "search", q.Search, "sort", string(q.Sort), "agent", q.Agent,
		"after", q.After, "limit", strconv.Itoa(q.Limit)))
}

// Publish puts a skill in the catalogue, or takes it out.
func (c *Client) Publish(ctx context.Context, name string, p api.Publication) (api.Summary, error) {
	return sendJSON[api.Summary](ctx, c, request{method: http.MethodPut, path: skillPath(name, "/publication")}, p)
}

// Choose adds a published skill to what an agent receives, or removes it.
func (c *Client) Choose(ctx context.Context, name string, choice api.Choice) (api.Listing, error) {
	return sendJSON[api.Listing](ctx, c, request{method: http.MethodPut, path: "/v1/catalog/" + url.PathEscape(name)}, choice)
}
