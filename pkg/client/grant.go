package client

import (
	"context"
	"net/url"

	"github.com/skillbus/skillbus/pkg/api"
)

// Check asks whether a skill's active version may use tools, hosts and a level
// of data.
func (c *Client) Check(ctx context.Context, name string, use api.Use) (api.Verdict, error) {
	return get[api.Verdict](ctx, c, skillPath(name, "/check"), url.Values{"tool": use.Tools, "host": use.Hosts, "level": {use.Level.String()}})
}

// Grant returns all that a skill's active version may use, for a caller that
// has many uses to check.
func (c *Client) Grant(ctx context.Context, name string) (api.Grant, error) {
	return get[api.Grant](ctx, c, skillPath(name, "/grant"), nil)
}

// RunGrant returns all that a run may use, which is what its own version was
// granted. Once the run has ended or must stop, it is refused with [api.Conflict].
func (c *Client) RunGrant(ctx context.Context, name, run string) (api.Grant, error) {
	return get[api.Grant](ctx, c, runPath(api.Run{Skill: name, ID: run}, "/grant"), nil)
}
