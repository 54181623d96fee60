package server

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/skillbus/skillbus/services/gateway"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// redirectToPages serves the links that a process without pages has sent out.
func (s *server) redirectToPages(w http.ResponseWriter, r *http.Request) {
	if pages := bus.FindPages(r.Context(), s.gate.Bus); pages != "" {
		http.Redirect(w, r, pages+r.URL.RequestURI(), http.StatusFound)
		return
	}
	http.Error(w, "No gateway is running; start one with skillbus serve --only gateway.", http.StatusServiceUnavailable)
}

func (s *server) serveHTTP(listener *gateway.Listener) {
	mux := http.NewServeMux()
	s.handleProbes(mux)
	if s.runs("gateway") {
		mux.Handle("/", gateway.New(s.gate, s.config, listener.Hosts, s.provider))
	} else {
		mux.HandleFunc("GET /{$}", s.redirectToPages)
		mux.HandleFunc("GET /skills/{name}", s.redirectToPages)
	}
	s.listeners.Go(func(ctx context.Context) error { return listener.Serve(ctx, mux) })
}

// probeTimeout is how long a probe waits for NATS.
const probeTimeout = 2 * time.Second

// handleProbes adds the paths that every process serves, whatever its roles.
func (s *server) handleProbes(mux *http.ServeMux) {
	mux.Handle("GET /metrics", telemetry.Metrics())
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		for _, problem := range telemetry.Problems() {
			if problem.Stuck {
				http.Error(w, problem.Part+" is stuck", http.StatusServiceUnavailable)
				return
			}
		}
		// Only a round trip notices a server that is frozen or cut off.
		if conn := s.gate.Bus.Conn; !conn.IsConnected() || conn.FlushTimeout(probeTimeout) != nil {
			http.Error(w, "NATS is unreachable", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
}
