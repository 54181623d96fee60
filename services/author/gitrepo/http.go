package gitrepo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
)

func (a *Access) openHTTP(ctx context.Context, address *url.URL) (session, error) {
	endpoint, err := transport.NewEndpoint(strings.TrimRight(address.String(), "/"))
	if err != nil {
		return nil, err
	}
	m := &meter{}
	client := githttp.NewClient(&http.Client{Transport: roundTripper{a, m}})
	connection, err := client.NewUploadPackSession(endpoint, nil)
	return &remote{uploadPack: connection, ctx: ctx, meter: m, spool: spool{dir: a.SpoolDir}}, err
}

// roundTripper sees each request of a redirect, and gives each only the
// credential for its own URL.
type roundTripper struct {
	access *Access
	meter  *meter
}

func (t roundTripper) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !isLoopback(request.URL) {
		return nil, errPlainHTTP
	}
	authorization := t.access.authorization(request.URL)
	if authorization != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", authorization)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		// The body is left unread: any owner can name any URL, and reads the error.
		_ = response.Body.Close()
		return nil, statusError{request.URL.Scheme, request.URL.Host, response.StatusCode, authorization != ""}
	}
	response.Body = meteredReader{response.Body, t.meter}
	return response, nil
}

type statusError struct {
	scheme, host  string
	status        int
	hadCredential bool
}

func (e statusError) Error() string {
	answer := fmt.Sprintf("%s answered %d %s", e.host, e.status, http.StatusText(e.status))
	switch {
	case e.status != http.StatusUnauthorized && e.status != http.StatusForbidden && e.status != http.StatusNotFound:
		return answer
	case e.hadCredential:
		return fmt.Sprintf("%s; check the URL, and that the token in the server's %s may read it", answer, CredentialsVariable)
	}
	return fmt.Sprintf("%s; check the URL, and for a private repository give the server %s=%s://USER:TOKEN@%s",
		answer, CredentialsVariable, e.scheme, e.host)
}

// explainRefs rewords a failure to list a server's refs. It passes on nothing that
// another kind of server sent.
func explainRefs(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	if errors.Is(err, transport.ErrEmptyRemoteRepository) || errors.Is(err, packp.ErrEmptyAdvRefs) {
		return errEmpty
	}
	if errors.As(err, new(serverError)) || errors.As(err, new(*pktline.ErrorLine)) {
		return err
	}
	return errors.New("the answer is not that of a git server with SHA-1 and the smart protocol; use the URL that git clone takes")
}
