package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/policy"
)

// network is what lies beyond the proxy.
type network struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	// upstream returns the proxy that this machine itself must use, if any.
	upstream func(*http.Request) (*url.URL, error)
}

var realNetwork = network{
	lookup:   net.DefaultResolver.LookupNetIP,
	dial:     (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
	upstream: http.ProxyFromEnvironment,
}

// A route leads to a host that is admitted.
type route struct {
	network *network
	// addresses are the host's, or that of the upstream proxy.
	addresses []string
	upstream  *url.URL
}

// refusal is why a host is not admitted.
type refusal string

func (r refusal) Error() string { return string(r) }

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
		addresses, err = to.network.lookup(r.Context(), "ip", host)
		if err != nil && (to.upstream == nil || mayMeanLoopback(host)) {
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

// mayMeanLoopback reports whether another resolver could read a name as its own
// machine: one under localhost, or an address in a short form such as 0x7f.1.
func mayMeanLoopback(name string) bool {
	last := name[strings.LastIndexByte(name, '.')+1:]
	return last == "localhost" || last == "" || '0' <= last[0] && last[0] <= '9'
}

func (r route) dial(ctx context.Context) (conn net.Conn, err error) {
	if r.upstream != nil && r.upstream.Scheme != "http" {
		return nil, fmt.Errorf("the runner's own proxy must be an http:// one, not %s://", r.upstream.Scheme)
	}
	err = errors.New("it has no address")
	for _, address := range r.addresses {
		if conn, err = r.network.dial(ctx, "tcp", address); err == nil {
			break
		}
	}
	return conn, err
}
