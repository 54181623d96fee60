package notifier

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// maxRetryAfter keeps a receiver's mistaken Retry-After from pausing it for years.
const maxRetryAfter = 24 * time.Hour

// post sends one request. It follows no redirect, which would hand a signed body
// or a token to an address that the owner never named.
func post(ctx context.Context, address *url.URL, header http.Header, body []byte, timeout time.Duration) error {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return &failure{reason: "its address cannot be used", down: true}
	}
	request.Header = header
	header.Set("User-Agent", "skillbus")
	client := http.Client{Timeout: timeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		f := noAnswer(err)
		if !connected.Load() {
			f.down, f.unanswered = true, false
		}
		return f
	}
	defer response.Body.Close()
	// Reading the body lets the connection be used again.
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	if response.StatusCode/100 == 2 {
		return nil
	}
	return refusal(response)
}

func postJSON[Body any](ctx context.Context, address *url.URL, body Body) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return post(ctx, address, jsonHeader(), data, attemptTimeout)
}

func jsonHeader() http.Header { return http.Header{"Content-Type": {"application/json"}} }

func refusal(response *http.Response) *failure {
	status := response.StatusCode
	f := &failure{
		reason:     strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status))),
		status:     status,
		retryAfter: retryAfter(response.Header.Get("Retry-After"), time.Now()),
	}
	switch status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		f.down = true
	case http.StatusUnauthorized, http.StatusForbidden:
		f.reason += "; check the secret"
	case http.StatusNotFound, http.StatusGone:
		f.reason += "; check the address"
	case http.StatusGatewayTimeout:
		f.unanswered = true
	}
	if status/100 == 3 {
		f.reason += ", and redirects are not followed; give the final address"
	}
	return f
}

// retryAfter reads a date or a number of seconds, which Discord gives with a fraction.
func retryAfter(value string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil && at.After(now) {
		return min(at.Sub(now), maxRetryAfter)
	}
	return 0
}
