package sandbox

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
)

// maxConnections keeps a command from using up its caller's descriptors.
const maxConnections = 128

// Proxy carries one command's HTTP requests and CONNECT tunnels to the hosts that
// it admits. The command finds it in the usual variables, such as HTTPS_PROXY.
type Proxy struct {
	// Hosts are admitted as [policy.CoversHost] says. Loopback is admitted only if
	// it is listed by its address, and with a port there, on that port alone.
	Hosts []string
	// AnyHost admits all others too, except loopback and link-local addresses.
	AnyHost bool
	// Self, if set, answers requests for the proxy's own address. The command finds
	// that in the variable SelfVariable.
	Self         http.Handler
	SelfVariable string

	// network is the real one unless a test sets it.
	network *network

	mu               sync.Mutex
	reached, blocked []string
}

// Reached lists the first hosts that the command connected to.
func (p *Proxy) Reached() []string { return p.list(&p.reached) }

// Blocked lists the first hosts that the command was refused, loopback with its port.
func (p *Proxy) Blocked() []string { return p.list(&p.blocked) }

func (p *Proxy) list(hosts *[]string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(*hosts)
}

func (p *Proxy) record(hosts *[]string, host string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	const longestName = 253
	if len(*hosts) < events.MaxReach && len(host) <= longestName && !slices.Contains(*hosts, host) {
		*hosts = append(*hosts, host)
	}
}

func (p *Proxy) env(address net.Addr) []string {
	env := []string{"NO_PROXY=", "no_proxy=", "NODE_USE_ENV_PROXY=1"}
	for _, name := range []string{"HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy", p.SelfVariable} {
		if name != "" {
			env = append(env, name+"=http://"+address.String())
		}
	}
	return env
}

// serve answers on a listener until stop is called, which also cuts every tunnel.
func (p *Proxy) serve(listener net.Listener) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{
		BaseContext: func(net.Listener) context.Context { return ctx },
		IdleTimeout: time.Minute, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if p.Self != nil && r.Method != http.MethodConnect && r.Host == listener.Addr().String() {
				p.Self.ServeHTTP(w, r)
			} else {
				p.relay(ctx, w, r)
			}
		}),
	}
	go func() { _ = server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	return func() {
		cancel()
		_ = server.Close()
	}
}

func (p *Proxy) relay(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	host := strings.ToLower(strings.TrimSuffix(r.URL.Hostname(), "."))
	port, err := strconv.ParseUint(cmp.Or(r.URL.Port(), defaultPorts[r.URL.Scheme]), 10, 16)
	if err != nil || host == "" {
		http.Error(w, "skillbus: this is a proxy; send it CONNECT HOST:PORT, or a request for a whole URL", http.StatusBadRequest)
		return
	}
	route, err := p.route(r, host, uint16(port))
	var conn net.Conn
	if err == nil {
		conn, err = route.dial(ctx)
	}
	if errors.As(err, new(refusal)) {
		if target, ok := policy.Target(net.JoinHostPort(host, fmt.Sprint(port))); ok {
			host = target
		}
		p.record(&p.blocked, host)
		http.Error(w, fmt.Sprintf("skillbus: blocked from %s: %v", host, err), http.StatusForbidden)
		return
	} else if err != nil {
		http.Error(w, fmt.Sprintf("skillbus: cannot reach %s: %v", host, err), http.StatusBadGateway)
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	p.record(&p.reached, host)
	if r.Method == http.MethodConnect {
		tunnel(ctx, w, r, conn, route.upstream)
	} else {
		forward(w, r, conn, route.upstream)
	}
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// forward sends one request over conn.
func forward(w http.ResponseWriter, r *http.Request, conn net.Conn, upstream *url.URL) {
	proxy := httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		FlushInterval: -1,
		Transport: &http.Transport{
			DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil },
			Proxy:       http.ProxyURL(upstream), DisableKeepAlives: true, DisableCompression: true,
		},
		ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "skillbus: "+err.Error(), http.StatusBadGateway)
		},
	}
	proxy.ServeHTTP(w, r)
}

// tunnel answers a CONNECT, and copies both ways until the far end is done. An
// upstream proxy is asked in turn, and its answer is the one that the client gets.
func tunnel(ctx context.Context, w http.ResponseWriter, r *http.Request, far net.Conn, upstream *url.URL) {
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	defer context.AfterFunc(ctx, func() { near.Close() })()
	if upstream == nil {
		fmt.Fprint(near, "HTTP/1.1 200 Connection established\r\n\r\n")
	} else {
		connect := http.Request{Method: http.MethodConnect, URL: &url.URL{Host: r.URL.Host}, Header: http.Header{}}
		if user := upstream.User; user != nil {
			password, _ := user.Password()
			connect.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
		}
		_ = connect.Write(far)
	}
	go func() {
		_, _ = io.Copy(far, buffered)
		if tcp, ok := far.(*net.TCPConn); ok {
			_ = tcp.CloseWrite()
		}
	}()
	_, _ = io.Copy(near, far)
}
