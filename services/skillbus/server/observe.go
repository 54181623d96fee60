package server

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// probeTimeout is how long a probe waits for NATS.
const probeTimeout = 2 * time.Second

func (s *server) startTelemetry(ctx context.Context) (end func(), err error) {
	if err := cmp.Or(telemetry.LogTo(os.Stderr), telemetry.ExportMetrics()); err != nil {
		return nil, err
	}
	service := "skillbus"
	if len(s.Roles) == 1 {
		service += "-" + s.Roles[0]
	}
	return telemetry.ExportTraces(ctx, service)
}

// announceRoles shows the process to skillbus status and to its metrics' readers.
func (s *server) announceRoles() error {
	if err := cmp.Or(measureGate(s.gate), bus.AnnounceRoles(s.gate.Bus, s.Roles)); err != nil {
		return err
	}
	if !s.runs("gateway") { // which greets in its own words
		slog.Info("ready", "roles", s.Roles)
	}
	return nil
}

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
