package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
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

// Blocked lists the first hosts that the command was refused.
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

// refusal is why a host is not admitted.
type refusal string

func (r refusal) Error() string { return string(r) }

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

// route decides whether a host is admitted, and at which addresses. A name is
// looked up only if it is admitted, since a query could itself carry data out,
// and only once, so that what is dialled is what was checked.
func (p *Proxy) route(r *http.Request, host string, port uint16) (route, error) {
	to := route{network: cmp.Or(p.network, &realNetwork)}
	literal, err := netip.ParseAddr(host)
	isName := err != nil
	if literal = literal.Unmap(); literal.IsLoopback() {
		target := netip.AddrPortFrom(literal, port).String()
		if !policy.CoversHost(p.Hosts, target) {
			return to, refusal("this address is not granted on this port")
		}
		to.addresses = []string{target}
		return to, nil
	}
	if !p.AnyHost && !policy.CoversHost(p.Hosts, host) {
		return to, refusal("this host is not granted")
	}
	to.upstream, err = to.network.upstream(&http.Request{URL: &url.URL{Scheme: cmp.Or(r.URL.Scheme, "https"), Host: r.URL.Host}})
	if err != nil {
		return to, err
	}
	addresses := []netip.Addr{literal}
	if isName {
		// Behind another proxy, that one may be alone in knowing the name.
		if addresses, err = to.network.lookup(r.Context(), "ip", host); err != nil && to.upstream == nil {
			return to, err
		}
	}
	for _, address := range addresses {
		if address = address.Unmap(); !address.IsGlobalUnicast() {
			return to, refusal(fmt.Sprintf("%s is a loopback or link-local address; a service on this machine is granted as 127.0.0.1", address))
		}
		to.addresses = append(to.addresses, netip.AddrPortFrom(address, port).String())
	}
	if to.upstream != nil {
		to.addresses = []string{net.JoinHostPort(to.upstream.Hostname(), cmp.Or(to.upstream.Port(), "80"))}
	}
	return to, nil
}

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
