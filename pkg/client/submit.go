package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Author builds a skill from fields and submits it. The receipt says where the
// draft is, and for a new draft its status is PENDING_APPROVAL.
func (c *Client) Author(ctx context.Context, draft skill.Draft, options api.SubmitOptions) (api.Receipt, error) {
	bundle, err := draft.Bundle()
	if err != nil {
		return api.Receipt{}, api.Refuse(api.Invalid, "%v", err)
	}
	return c.Submit(ctx, bundle, options)
}

// Submit sends a skill's folder, as [skill.Read] returns it, for approval. It
// is safe to repeat.
func (c *Client) Submit(ctx context.Context, bundle *skill.Bundle, options api.SubmitOptions) (api.Receipt, error) {
	bundle = bundle.WithoutLocalFiles()
	receipt, err := receiveJSON[api.Receipt](ctx, c, request{
		method:      http.MethodPost,
		path:        "/v1/drafts",
		query:       submitParams(options),
		contentType: "application/x-tar",
		body:        bundle.Pack(),
	})
	receipt.LeftOut = bundle.LeftOut
	return receipt, err
}

func submitParams(o api.SubmitOptions) url.Values {
	return params("wait", strconv.FormatBool(o.Wait), "watcher", strconv.FormatBool(o.Watcher), "agent", o.Agent,
		"scope", o.Scope, "project", strconv.FormatBool(o.Project), "base", o.Base, "replaces", o.Replaces)
}
