package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
)

// Report tells the server what a skills folder holds. Send one whenever that or
// the delivery has changed, and otherwise every [api.ReportInterval].
func (c *Client) Report(ctx context.Context, r api.Report) (api.Reported, error) {
	return sendJSON[api.Reported](ctx, c, request{method: http.MethodPut, path: "/v1/report"}, r)
}

// Fleet returns one page of the machines that sync.
func (c *Client) Fleet(ctx context.Context, q api.FleetQuery) (api.Fleet, error) {
	return get[api.Fleet](ctx, c, "/v1/fleet", params("skill", q.Skill, "id", q.ID, "agent", q.Agent, "search", q.Search,
		"only", string(q.Only), "after", q.After, "limit", strconv.Itoa(q.Limit)))
}

// FleetUse says how much each active skill is used.
func (c *Client) FleetUse(ctx context.Context) (api.FleetUse, error) {
	return get[api.FleetUse](ctx, c, "/v1/fleet/use", nil)
}

// ForgetMachine takes a machine out of the fleet, until it reports again.
func (c *Client) ForgetMachine(ctx context.Context, id string) (api.Machine, error) {
	return receiveJSON[api.Machine](ctx, c, request{method: http.MethodDelete, path: "/v1/fleet/machines/" + url.PathEscape(id)})
}
