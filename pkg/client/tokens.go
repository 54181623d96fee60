package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/skillbus/skillbus/pkg/api"
)

// Login trades the one-time code that the server printed for a new token of
// the built-in owner, which ends the old one. The client needs no token.
func (c *Client) Login(ctx context.Context, code string) (api.IssuedToken, error) {
	return sendJSON[api.IssuedToken](ctx, c, request{method: http.MethodPost, path: "/v1/login"}, api.Login{Code: code})
}

// SignIn says how a terminal signs in through a browser. The client needs no token.
func (c *Client) SignIn(ctx context.Context) (api.SignIn, error) {
	return get[api.SignIn](ctx, c, "/v1/login", nil)
}

// Me describes the client's own token.
func (c *Client) Me(ctx context.Context) (api.Token, error) {
	return get[api.Token](ctx, c, "/v1/me", nil)
}

// CreateToken issues a token.
func (c *Client) CreateToken(ctx context.Context, r api.TokenRequest) (api.IssuedToken, error) {
	return sendJSON[api.IssuedToken](ctx, c, request{method: http.MethodPost, path: "/v1/tokens"}, r)
}

// Tokens lists the tokens that work, by name.
func (c *Client) Tokens(ctx context.Context) ([]api.Token, error) {
	return get[[]api.Token](ctx, c, "/v1/tokens", nil)
}

// RevokeToken ends a token. Its skills wait for a new token of the same name.
func (c *Client) RevokeToken(ctx context.Context, name string) (api.Token, error) {
	revocation, err := c.RevokeTokenID(ctx, name, "")
	return revocation.Token, err
}

// RevokeTokenID is RevokeToken that also lists the tokens that its holder
// issued. Unless id is empty, it refuses to end any other token of that name.
func (c *Client) RevokeTokenID(ctx context.Context, name, id string) (api.Revocation, error) {
	return receiveJSON[api.Revocation](ctx, c, request{method: http.MethodDelete, path: "/v1/tokens/" + url.PathEscape(name), query: url.Values{"id": {id}}})
}
