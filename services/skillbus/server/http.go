package server

import (
	"context"
	"net/http"

	"github.com/skillbus/skillbus/services/gateway"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// redirectToPages serves the links that a process without pages has sent out.
func (s *server) redirectToPages(w http.ResponseWriter, r *http.Request) {
	if pages := bus.FindPages(r.Context(), s.gate.Bus); pages != "" {
		http.Redirect(w, r, pages+r.URL.RequestURI(), http.StatusFound)
		return
	}
	http.Error(w, "No gateway is running; start one with skillbus serve --only gateway.", http.StatusServiceUnavailable)
}

func (s *server) serveHTTP(door *gateway.Listener) {
	mux := http.NewServeMux()
	s.handleProbes(mux)
	if s.runs("gateway") {
		mux.Handle("/", gateway.New(s.gate, s.config, door.Hosts))
	} else {
		mux.HandleFunc("GET /{$}", s.redirectToPages)
		mux.HandleFunc("GET /skills/{name}", s.redirectToPages)
	}
	s.doors.Go(func(ctx context.Context) error { return door.Serve(ctx, mux) })
}
