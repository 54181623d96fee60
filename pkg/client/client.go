// Package client is the Go API of a skillbus server, for agents, owners and
// subscribers. What a Client may do follows from its token.
//
// When the server says no, the error is an [*api.Refusal].
package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
)

// Client talks to one server with one token. It is safe for concurrent use.
type Client struct {
	// HTTP carries the requests. Replace it before first use, for example to
	// trust a private certificate authority.
	HTTP *http.Client

	url, token string
}

// New returns a client of the server at serverURL, such as
// http://127.0.0.1:7420. It does not connect yet.
func New(serverURL, token string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 64
	// Longer than the server holds any answer back.
	transport.ResponseHeaderTimeout = 3 * time.Minute
	return &Client{
		HTTP:  &http.Client{Transport: transport},
		url:   strings.TrimRight(serverURL, "/"),
		token: strings.TrimSpace(token),
	}
}

// TokenID tells one token from another, and gives neither away.
func (c *Client) TokenID() string {
	sum := sha256.Sum256([]byte("skillbus token id\n" + c.token))
	return hex.EncodeToString(sum[:8])
}

// URL is the server's address.
func (c *Client) URL() string { return c.url }

type request struct {
	method, path string
	query        url.Values
	contentType  string
	body         []byte
}

// send returns the body of a successful answer, which the caller closes.
func (c *Client) send(ctx context.Context, r request) (io.ReadCloser, error) {
	res, err := c.do(ctx, r)
	if err != nil {
		return nil, err
	}
	return res.Body, nil
}

// unanswered explains a request that got no response.
func (c *Client) unanswered(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return fmt.Errorf("stopped waiting for the skillbus server: %w", err)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return fmt.Errorf("cannot reach the skillbus server at %s (is skillbus serve running there?): %w", c.url, err)
	}
	return fmt.Errorf("cannot reach the skillbus server at %s: %w", c.url, err)
}

func (c *Client) do(ctx context.Context, r request) (*http.Response, error) {
	target := c.url + r.path
	if len(r.query) > 0 {
		target += "?" + r.query.Encode()
	}
	req, err := http.NewRequestWithContext(ctx, r.method, target, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	if r.contentType != "" {
		req.Header.Set("Content-Type", r.contentType)
	}
	res, err := c.HTTP.Do(req)
	if err != nil {
		return nil, c.unanswered(ctx, errors.Unwrap(err))
	}
	if res.StatusCode < 300 {
		return res, nil
	}
	defer res.Body.Close()
	var refusal api.Refusal
	if json.NewDecoder(io.LimitReader(res.Body, 1<<20)).Decode(&refusal) != nil || refusal.Code == "" {
		return nil, fmt.Errorf("%s answered %s; check that it is the address of a skillbus gateway", c.url, res.Status)
	}
	return nil, &refusal
}

func receiveJSON[Answer any](ctx context.Context, c *Client, r request) (Answer, error) {
	var answer Answer
	body, err := c.send(ctx, r)
	if err != nil {
		return answer, err
	}
	defer body.Close()
	raw, err := io.ReadAll(body)
	if err == nil {
		err = json.Unmarshal(raw, &answer)
	}
	if err != nil {
		return answer, fmt.Errorf("reading the answer from %s: %w", c.url, err)
	}
	return answer, nil
}

func get[Answer any](ctx context.Context, c *Client, path string, query url.Values) (Answer, error) {
	return receiveJSON[Answer](ctx, c, request{method: http.MethodGet, path: path, query: query})
}

func sendJSON[Answer, Body any](ctx context.Context, c *Client, r request, body Body) (answer Answer, err error) {
	r.contentType = "application/json"
	if r.body, err = json.Marshal(body); err != nil {
		return answer, err
	}
	return receiveJSON[Answer](ctx, c, r)
}

func skillPath(name, rest string) string { return "/v1/skills/" + url.PathEscape(name) + rest }

// params builds a query from pairs of key and value, without the empty values.
func params(pairs ...string) url.Values {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}
