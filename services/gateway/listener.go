package gateway

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/url"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
)

// DrainTimeout is how long requests in progress may take once the server stops.
const DrainTimeout = 20 * time.Second

// Listener is the process's HTTP listener. It is opened first, so that a port
// that is taken stops the process before it has done anything.
type Listener struct {
	net.Listener
	// URL reaches the listener from this machine.
	URL string
	// TLSURL is the address that the certificate names, or "" without one.
	TLSURL string
	// Hosts are the names by which browsers may ask for the pages.
	Hosts []string
}

// Listen opens a listener, which speaks TLS if it is given a certificate and its key.
func Listen(hostPort, certFile, keyFile string) (*Listener, error) {
	certificate, err := loadCertificate(certFile, keyFile)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", hostPort)
	if err != nil {
		return nil, fmt.Errorf("%w; if skillbus is not already running there, choose another address with --listen", err)
	}
	address := *listener.Addr().(*net.TCPAddr)
	typed, _, _ := net.SplitHostPort(hostPort)
	l := &Listener{Listener: listener, Hosts: []string{typed, address.IP.String()}}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	l.URL = "http://" + address.String()
	if certificate != nil {
		l.Listener = newTLSListener(listener, *certificate)
		l.Hosts = append(l.Hosts, certificate.Leaf.DNSNames...)
		l.TLSURL = certifiedURL(certificate.Leaf, address)
	}
	return l, nil
}

// IsLocal reports whether only this machine can reach the listener. A public URL
// that names another host means that there is a proxy.
func (l *Listener) IsLocal(publicURL string) bool {
	public, err := url.Parse(publicURL)
	return err == nil && l.Addr().(*net.TCPAddr).IP.IsLoopback() &&
		(public.Hostname() == "localhost" || net.ParseIP(public.Hostname()).IsLoopback())
}

// Serve answers requests until ctx ends, and then lets those in progress finish.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) (err error) {
	web := &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10, ConnState: newIdleConns(int(min(maxIdleConns, openFileLimit()/2))).track,
		// A handler that takes a large body extends ReadTimeout itself.
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(l) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.Background(), DrainTimeout)
	defer cancel()
	if web.Shutdown(ctx) != nil {
		return errors.Join(err, web.Close())
	}
	return err
}

// maxIdleConns lets a fleet connect, or be answered, all at once. Half of the file
// descriptors are always left for the connections that do something.
const maxIdleConns = 10_000

// idleConns closes the connection that has been idle longest once there
// are too many. Opening one needs no token, so a flood of them could otherwise
// keep an owner out.
type idleConns struct {
	limit int
	byAge *lru.Cache[net.Conn, struct{}]
}

func newIdleConns(limit int) idleConns {
	// The cache itself must never evict, since that would close nothing.
	byAge, _ := lru.New[net.Conn, struct{}](math.MaxInt32)
	return idleConns{limit, byAge}
}

func (idle idleConns) track(conn net.Conn, state http.ConnState) {
	if state != http.StateNew && state != http.StateIdle {
		idle.byAge.Remove(conn)
		return
	}
	idle.byAge.Add(conn, struct{}{})
	if idle.byAge.Len() > idle.limit {
		if oldest, _, ok := idle.byAge.RemoveOldest(); ok {
			go oldest.Close() // Closing TLS writes, and may have to wait.
		}
	}
}
