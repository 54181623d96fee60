package client

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Page returns one page of the skills that the token may see.
func (c *Client) Page(ctx context.Context, q api.Query) (api.Page, error) {
	return get[api.Page](ctx, c, "/v1/skills", params(
		"status", string(q.Status), "agent", q.Agent, "category", q.Category, "tag", q.Tag,
		"search", q.Search, "sort", string(q.Sort), "after", q.After, "limit", strconv.Itoa(q.Limit)))
}

// List returns every skill that q selects, whatever its Limit.
func (c *Client) List(ctx context.Context, q api.Query) ([]api.Summary, error) {
	all := []api.Summary{}
	for q.Limit = api.MaxPage; ; {
		page, err := c.Page(ctx, q)
		if err != nil {
			return nil, err
		}
		all = append(all, page.Skills...)
		if q.After = page.Next; q.After == "" {
			return all, nil
		}
	}
}

// Show describes one version of a skill. Here and in Diff, a digest may be
// shortened to its first 8 hex digits or more, and "" is the current version.
func (c *Client) Show(ctx context.Context, name, digest string) (api.Detail, error) {
	return get[api.Detail](ctx, c, skillPath(name, ""), params("digest", digest))
}

// ShowRecent is Show without most of a long history, and without the versions
// that it then does not name. It stays quick with thousands of versions.
func (c *Client) ShowRecent(ctx context.Context, name, digest string) (api.Detail, error) {
	return get[api.Detail](ctx, c, skillPath(name, ""), params("digest", digest, "past", "recent"))
}

// Diff compares two versions. An empty from is the baseline of to, as Show
// gives it. With no baseline, every file is added.
func (c *Client) Diff(ctx context.Context, name, from, to string) (api.Diff, error) {
	return get[api.Diff](ctx, c, skillPath(name, "/diff"), params("from", from, "to", to))
}

// Download returns the files of a version, checked against its full digest.
func (c *Client) Download(ctx context.Context, name, digest string) (*skill.Bundle, error) {
	res, err := c.do(ctx, request{method: http.MethodGet, path: skillPath(name, "/archive"), query: params("digest", digest)})
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	archive := bytes.NewBuffer(make([]byte, 0, min(res.ContentLength, skill.MaxArchiveSize)+bytes.MinRead))
	if _, err := archive.ReadFrom(io.LimitReader(res.Body, skill.MaxArchiveSize)); err != nil {
		return nil, fmt.Errorf("downloading %s: %w", name, err)
	}
	bundle, err := skill.Unpack(archive.Bytes())
	if err != nil {
		return nil, fmt.Errorf("downloading %s: %w", name, err)
	}
	if got := bundle.Digest(); got != digest {
		return nil, fmt.Errorf("downloading %s: its files have digest %s, not %s; ask an owner to run skillbus verify", name, got, digest)
	}
	return bundle, nil
}

// Delivery returns what the agent's skills folder should hold. Given the ETag
// of an earlier answer, it waits up to 50 seconds for a change; if none comes,
// it returns the same delivery again. The fleet shows its caller as not reporting.
func (c *Client) Delivery(ctx context.Context, lastETag string) (api.Delivery, error) {
	return get[api.Delivery](ctx, c, "/v1/delivery", params("after", lastETag))
}

// ProjectDelivery is Delivery for a caller that sends a Report of whatever it
// installs. With a scope it is for a project's checkout, and has those skills alone.
func (c *Client) ProjectDelivery(ctx context.Context, scope, lastETag string) (api.Delivery, error) {
	return get[api.Delivery](ctx, c, "/v1/delivery", params("project", scope, "after", lastETag, "reports", "true"))
}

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
