package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/skillbus/skillbus/services/gateway"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// drainTime is how long requests in progress may take once the server stops.
const drainTime = 20 * time.Second

// httpDoor is the process's HTTP listener. It is opened first, so that a port
// that is taken stops the process before it has done anything.
type httpDoor struct {
	net.Listener
	// url reaches the listener from this machine.
	url string
	// hosts are the names by which browsers may ask for the pages.
	hosts []string
}

func (s *server) listenHTTP() (*httpDoor, error) {
	certificate, err := s.loadCertificate()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return nil, fmt.Errorf("%w; if skillbus is not already running there, choose another address with --listen", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	typed, _, _ := net.SplitHostPort(s.listen)
	door := &httpDoor{Listener: listener, hosts: []string{typed, address.IP.String()}}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	door.url = "http://" + address.String()
	if certificate != nil {
		door.Listener = newTLSListener(listener, *certificate)
		door.hosts = append(door.hosts, certificate.Leaf.DNSNames...)
		s.config.PublicURL = cmp.Or(s.config.PublicURL, certifiedURL(certificate.Leaf, address))
	}
	return door, nil
}

// redirectToPages serves the links that a process without pages has sent out.
func (s *server) redirectToPages(w http.ResponseWriter, r *http.Request) {
	if pages := bus.FindPages(r.Context(), s.gate.Bus); pages != "" {
		http.Redirect(w, r, pages+r.URL.RequestURI(), http.StatusFound)
		return
	}
	http.Error(w, "No gateway is running; start one with skillbus serve --only gateway.", http.StatusServiceUnavailable)
}

func (s *server) serveHTTP(door *httpDoor) {
	mux := http.NewServeMux()
	s.handleProbes(mux)
	if s.runs("gateway") {
		mux.Handle("/", gateway.New(s.gate, s.config, door.hosts))
	} else {
		mux.HandleFunc("GET /{$}", s.redirectToPages)
		mux.HandleFunc("GET /skills/{name}", s.redirectToPages)
	}
	web := &http.Server{
		Handler: mux, MaxHeaderBytes: 64 << 10, ConnState: newQuietConnections(maxQuietConnections).track,
		// A handler that takes a large body extends ReadTimeout itself.
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	s.doors.start(func(context.Context) error {
		if err := web.Serve(door); !errors.Is(err, http.ErrServerClosed) {
			return err
		}
		return nil
	})
	s.doors.start(func(ctx context.Context) error {
		<-ctx.Done()
		ctx, cancel := context.WithTimeout(context.Background(), drainTime)
		defer cancel()
		if web.Shutdown(ctx) != nil {
			return web.Close()
		}
		return nil
	})
}
