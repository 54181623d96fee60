package telemetry_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	nats "github.com/nats-io/nats-server/v2/server"
	collect "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	natsPassword = "the-password-of-the-workers"
	hookPath     = "the-secret-path-of-the-hook"
	hookSecret   = "whsec_dGhlLXNlY3JldC1vZi1hLXRlc3Qtd2ViaG9vaw=="
	everySecond  = "triggers: [{cron: '@every 1s'}]"
	fastTriggers = "scheduler: {min_interval: 1s}\n"
)

// apart starts a NATS server, and a process for each role.
func apart(t *testing.T, o testenv.Options) (map[string]*testenv.Server, *nats.Server) {
	server := testenv.StartNATS(t, &nats.Options{
		Host: "127.0.0.1", Port: nats.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(),
		Username: "worker", Password: natsPassword,
	})
	processes := map[string]*testenv.Server{}
	for _, role := range bus.Roles() {
		o.Args = []string{"--nats", "nats://worker:" + natsPassword + "@" + server.Addr().String(), "--only", role}
		processes[role] = testenv.Serve(t, o)
	}
	return processes, server
}

// withWebhook adds a destination that answers with this status, and counts.
func withWebhook(t *testing.T, o testenv.Options, status int) (testenv.Options, *atomic.Int32) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	o.Config += "notify: [{type: webhook, name: hush-hook, url_env: HOOK_URL, secret_env: HOOK_SECRET}]\n"
	o.Env = append(o.Env, "HOOK_URL="+server.URL+"/"+hookPath, "HOOK_SECRET="+hookSecret)
	return o, &calls
}

func get(t testing.TB, url string) (status int, body string) {
	res, err := http.Get(url)
	if err != nil {
		panic(err)
	}
	defer res.Body.Close()
	return res.StatusCode, string(testenv.Must(io.ReadAll(res.Body))(t))
}

// sample returns the value of one series, or -1.
func sample(s *testenv.Server, series string) float64 {
	_, text := get(s.T, s.URL+"/metrics")
	for line := range strings.Lines(text) {
		if value, ok := strings.CutPrefix(line, series+" "); ok {
			return testenv.Must(strconv.ParseFloat(strings.TrimSpace(value), 64))(s.T)
		}
	}
	return -1
}

// collector is an OTLP receiver.
type collector struct {
	collect.UnimplementedTraceServiceServer
	mu    sync.Mutex
	spans []span
}

type span struct {
	*otlp.Span
	service string
}

func (c *collector) Export(_ context.Context, batch *collect.ExportTraceServiceRequest) (*collect.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, process := range batch.ResourceSpans {
		var service string
		for _, attribute := range process.Resource.Attributes {
			if attribute.Key == "service.name" {
				service = attribute.Value.GetStringValue()
			}
		}
		for _, scope := range process.ScopeSpans {
			for _, s := range scope.Spans {
				c.spans = append(c.spans, span{s, service})
			}
		}
	}
	return &collect.ExportTraceServiceResponse{}, nil
}

func (c *collector) received() []span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spans
}

// overHTTP and overGRPC listen, and return the variables that send spans there.
func (c *collector) overHTTP(t *testing.T) []string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var batch collect.ExportTraceServiceRequest
		if err := proto.Unmarshal(testenv.Must(io.ReadAll(r.Body))(t), &batch); err != nil || r.URL.Path != "/v1/traces" {
			t.Errorf("the collector got %s: %v", r.URL.Path, err)
		}
		testenv.Must(c.Export(r.Context(), &batch))(t)
	}))
	t.Cleanup(server.Close)
	return []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL}
}

func (c *collector) overGRPC(t *testing.T) []string {
	server, listener := grpc.NewServer(), testenv.Must(net.Listen("tcp", "127.0.0.1:0"))(t)
	collect.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return []string{"OTEL_EXPORTER_OTLP_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + listener.Addr().String()}
}
