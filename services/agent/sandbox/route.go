package sandbox

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"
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
