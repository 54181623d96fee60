//go:build unix

package worker_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"iter"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"syscall"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// A wait that SIGTERM did not end would be cut off when the server's patience
// ran out, so an answer to each shows that it stopped promptly.
func TestSIGTERMAnswersRequestsInFlightAndEndsWaits(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{Env: []string{"SKILLBUS_LOG_LEVEL=debug"}})

	next, stop := iter.Pull2(s.Owner().Events(t.Context(), 0, true))
	defer stop()
	if _, err, _ := next(); err != nil {
		t.Fatal(err)
	}

	etag := testenv.Must(s.Agent().Delivery(t.Context(), ""))(t).ETag
	polled := make(chan error, 1)
	go func() {
		_, err := s.Agent().Delivery(t.Context(), etag)
		polled <- err
	}()
	testenv.Eventually(t, "the long poll to arrive", func() bool { return strings.Count(s.Output(), "GET /v1/delivery") == 2 })

	finishUpload := beginUpload(t.Context(), s, testenv.Skill("last-minute", "", "Say goodbye.").Pack())
	if err := s.Process().Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "the server to stop listening", func() bool {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		return err != nil || conn.Close() != nil
	})

	// The upload still holds the server open, so it is the signal that ends these.
	if err := <-polled; err != nil {
		t.Errorf("the long poll got %v", err)
	}
	for _, _, open := next(); open; _, _, open = next() {
		continue
	}
	if receipt := finishUpload(); receipt.Status != api.PendingApproval {
		t.Errorf("the draft in flight got %+v", receipt)
	}
	if status := s.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
	s.Start()
	s.Await("SkillScanned", 1)
}

// beginUpload returns once the server is waiting for the body of a draft.
func beginUpload(ctx context.Context, s *testenv.Server, archive []byte) (finish func() api.Receipt) {
	reading, answered := make(chan struct{}), make(chan api.Receipt, 1)
	body, send := io.Pipe()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{Got100Continue: func() { close(reading) }})
	req := testenv.Fixture(http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/v1/drafts", body))
	req.Header = http.Header{"Authorization": {"Bearer " + s.AgentToken()}, "Content-Type": {"application/x-tar"}, "Expect": {"100-continue"}}
	go func() {
		var receipt api.Receipt
		if res, err := http.DefaultClient.Do(req); err == nil {
			_ = json.NewDecoder(res.Body).Decode(&receipt)
			res.Body.Close()
		}
		answered <- receipt
	}()
	<-reading
	return func() api.Receipt {
		_, _ = io.Copy(send, bytes.NewReader(archive))
		send.Close()
		return <-answered
	}
}
