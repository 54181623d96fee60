package client

import (
	"context"
	"io"
	"net/http"

	"github.com/skillbus/skillbus/pkg/api"
)

// Decide approves, rejects or revokes a version, or changes its grant. Start the
// decision with [api.Version.Decide] on the version that was reviewed.
func (c *Client) Decide(ctx context.Context, name string, d api.Decision) (api.Outcome, error) {
	return sendJSON[api.Outcome](ctx, c, request{method: http.MethodPost, path: skillPath(name, "/decisions")}, d)
}

// Share gives a skill to every agent whose ceiling allows it, or takes it back.
func (c *Client) Share(ctx context.Context, name string, shared bool) (api.Summary, error) {
	return sendJSON[api.Summary](ctx, c, request{method: http.MethodPut, path: skillPath(name, "/sharing")}, api.Sharing{Shared: shared})
}

// Assign hands a skill, and its triggers, to an agent.
func (c *Client) Assign(ctx context.Context, name, agent string) (api.Summary, error) {
	return sendJSON[api.Summary](ctx, c, request{method: http.MethodPut, path: skillPath(name, "/agent")}, api.Assignment{Agent: agent})
}

// Rescan applies the current rules to a skill's pending and active versions.
// It undoes no decision.
func (c *Client) Rescan(ctx context.Context, name string) (api.Rescan, error) {
	return receiveJSON[api.Rescan](ctx, c, request{method: http.MethodPost, path: skillPath(name, "/rescan")})
}

// Health says which roles have a live worker, and how much work is waiting.
func (c *Client) Health(ctx context.Context) (api.Health, error) {
	return get[api.Health](ctx, c, "/v1/status", nil)
}

// Verify has the server read its whole store. Damage is a result, not an error.
func (c *Client) Verify(ctx context.Context) (api.Verification, error) {
	return get[api.Verification](ctx, c, "/v1/verification", nil)
}

// Backup streams a copy of the whole store, which the caller closes. Reading
// fails if the server cannot finish it.
func (c *Client) Backup(ctx context.Context) (io.ReadCloser, error) {
	return c.send(ctx, request{method: http.MethodGet, path: "/v1/backup"})
}

// Resume lifts the hold that follows a restore or the loss of events.
func (c *Client) Resume(ctx context.Context) (api.Resumption, error) {
	return receiveJSON[api.Resumption](ctx, c, request{method: http.MethodPost, path: "/v1/resume"})
}

// Erase destroys the text of one version of a skill, or of every version. It
// cannot be undone.
func (c *Client) Erase(ctx context.Context, name string, e api.Erasure) (api.ErasureReport, error) {
	return sendJSON[api.ErasureReport](ctx, c, request{method: http.MethodPost, path: skillPath(name, "/erasures")}, e)
}

// Selection lists every skill that q's filters select, as Bulk takes them.
func (c *Client) Selection(ctx context.Context, q api.Query) (api.Selection, error) {
	return get[api.Selection](ctx, c, "/v1/selection", params(
		"status", string(q.Status), "agent", q.Agent, "category", q.Category, "tag", q.Tag, "search", q.Search))
}

// Bulk approves, rejects or publishes up to [api.MaxBulk] versions.
func (c *Client) Bulk(ctx context.Context, b api.Bulk) (api.BulkReport, error) {
	return sendJSON[api.BulkReport](ctx, c, request{method: http.MethodPost, path: "/v1/bulk"}, b)
}
