package notifier

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

const hookSecret = "whsec_dGhlIHNlY3JldCBvZiBhIHRlc3QncyB3ZWJob29r"

// receiver is an HTTP server on loopback that records what it is sent.
type receiver struct {
	t       testing.TB
	address string

	mu sync.Mutex
	// answer may set headers, and returns the status. Without it that is 200.
	answer func(http.Header, request) int
	seen   []request
}

type request struct {
	*http.Request
	body   []byte
	at     time.Time
	status int
}

// downReceiver has an address, but refuses connections until it is started.
func downReceiver(t testing.TB) *receiver { return &receiver{t: t, address: testenv.FreeAddress()} }

func newReceiver(t testing.TB) *receiver { return downReceiver(t).start() }

func (r *receiver) start() *receiver {
	listener := testenv.Must(net.Listen("tcp", r.address))(r.t)
	server := &http.Server{Handler: r}
	go func() { _ = server.Serve(listener) }()
	r.t.Cleanup(func() { _ = server.Close() })
	return r
}

func (r *receiver) url() string { return "http://" + r.address + "/hidden-path" }

func (r *receiver) answers(answer func(http.Header, request) int) *receiver {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
	return r
}

func always(status int) func(http.Header, request) int {
	return func(http.Header, request) int { return status }
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	body, _ := io.ReadAll(in.Body)
	r.mu.Lock()
	defer r.mu.Unlock()
	got := request{Request: in, body: body, at: time.Now(), status: http.StatusOK}
	if r.answer != nil {
		got.status = r.answer(w.Header(), got)
	}
	r.seen = append(r.seen, got)
	w.WriteHeader(got.status)
	_, _ = io.WriteString(w, "an answer about "+in.URL.Path)
}

// requests returns those that were answered with this status.
func (r *receiver) requests(status int) (found []request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, got := range r.seen {
		if got.status == status {
			found = append(found, got)
		}
	}
	return found
}

// await returns them once there are at least n.
func (r *receiver) await(status, n int) []request {
	r.t.Helper()
	testenv.Eventually(r.t, "requests at the receiver", func() bool { return len(r.requests(status)) >= n })
	return r.requests(status)
}

func decode[T any](got request) (body T) {
	if err := json.Unmarshal(got.body, &body); err != nil {
		panic(err)
	}
	return body
}

// hook is a webhook's body as a receiver would declare it.
type hook struct {
	ID, Type, Subject, Title, Text, Link string
	Data                                 struct{ Version webhookVersion }
}

func titles(requests []request) (all []string) {
	for _, got := range requests {
		all = append(all, decode[hook](got).Title)
	}
	return all
}
