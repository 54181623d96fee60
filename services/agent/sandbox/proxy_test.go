package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// stubNetwork knows a few names, and connects nowhere. Whatever is dialled
// answers one request with what it was sent.
type stubNetwork struct {
	lookedUp, dialled chan string
}

var stubNames = map[string][]string{
	"api.example": {"203.0.113.1"}, "sub.api.example": {"203.0.113.2"}, "other.example": {"203.0.113.3"},
	"loop.api.example": {"127.0.0.1"}, "loop6.api.example": {"::1"}, "mapped.api.example": {"::ffff:127.0.0.1"},
	"link.api.example": {"169.254.7.7"}, "link6.api.example": {"fe80::7"}, "zero.api.example": {"0.0.0.0"},
	"mixed.api.example": {"203.0.113.1", "127.0.0.1"}, "127.1": {"127.0.0.1"},
}

func (s stubNetwork) lookup(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
	s.lookedUp <- host
	for _, text := range stubNames[host] {
		addresses = append(addresses, netip.MustParseAddr(text))
	}
	if addresses == nil {
		return nil, errors.New("no such host")
	}
	return addresses, nil
}

func (s stubNetwork) dial(_ context.Context, _, address string) (net.Conn, error) {
	s.dialled <- address
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		if r, err := http.ReadRequest(bufio.NewReader(far)); err == nil {
			fmt.Fprintf(far, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n%s %s %s", r.Host, r.RequestURI, r.Header.Get("Proxy-Authorization"))
		}
	}()
	return near, nil
}

// ask sends text to a proxy on a stub network, and returns all that comes back.
func ask(t *testing.T, p *Proxy, upstream *url.URL, text string) (answer string, stub stubNetwork) {
	stub = stubNetwork{make(chan string, 9), make(chan string, 9)}
	p.network = &network{stub.lookup, stub.dial, http.ProxyURL(upstream)}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer p.serve(listener)()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	fmt.Fprint(conn, text)
	all, _ := io.ReadAll(conn)
	close(stub.lookedUp)
	close(stub.dialled)
	return string(all), stub
}

const headers = " HTTP/1.1\r\nHost: api.example\r\nConnection: close\r\n\r\n"

func TestTheProxyAdmitsOnlyGrantedHosts(t *testing.T) {
	granted := []string{"api.example", "127.0.0.2", "127.0.0.3:80", "169.254.7.8"}
	for _, c := range []struct {
		target  string
		anyHost bool
		// dials is empty if the target is refused.
		dials string
	}{
		{target: "api.example:80", dials: "203.0.113.1:80"},
		{target: "SUB.api.example.:8443", dials: "203.0.113.2:8443"},
		{target: "127.0.0.2:81", dials: "127.0.0.2:81"},
		{target: "127.0.0.3:80", dials: "127.0.0.3:80"},
		{target: "other.example:80", anyHost: true, dials: "203.0.113.3:80"},
		{target: "other.example:80"},
		{target: "evilapi.example:80"},
		{target: "203.0.113.1:80"},
		{target: "127.0.0.3:81"},
		{target: "127.0.0.1:80"},
		{target: "127.0.0.1:80", anyHost: true},
		{target: "127.1:80", anyHost: true},
		{target: "[::ffff:127.0.0.1]:80", anyHost: true},
		{target: "0.0.0.0:80", anyHost: true},
		{target: "169.254.7.8:80"},
		{target: "loop.api.example:80"},
		{target: "loop6.api.example:80"},
		{target: "mapped.api.example:80"},
		{target: "link.api.example:80"},
		{target: "link6.api.example:80"},
		{target: "zero.api.example:80"},
		{target: "mixed.api.example:80"},
	} {
		for _, request := range []string{"GET http://" + c.target + "/page" + headers, "CONNECT " + c.target + headers + "GET /page" + headers} {
			p := &Proxy{Hosts: granted, AnyHost: c.anyHost}
			answer, stub := ask(t, p, nil, request)
			admitted := c.dials != ""
			if dialled := <-stub.dialled; dialled != c.dials || strings.Contains(answer, "/page") != admitted || strings.Contains(answer, "403 Forbidden") == admitted {
				t.Errorf("%q dialled %q, and got:\n%s", request, dialled, answer)
			}
			if (len(p.Reached()) == 1) != admitted || (len(p.Blocked()) == 1) == admitted {
				t.Errorf("%q reached %v, and was blocked from %v", request, p.Reached(), p.Blocked())
			}
		}
	}
}

func TestARefusedNameIsNotLookedUp(t *testing.T) {
	p := &Proxy{Hosts: []string{"api.example"}}
	_, stub := ask(t, p, nil, "CONNECT Other.example:443"+headers)
	if name := <-stub.lookedUp; name != "" || !slices.Equal(p.Blocked(), []string{"other.example"}) {
		t.Errorf("looked up %q, and blocked %v", name, p.Blocked())
	}
}

func TestTheProxyUsesTheMachinesOwn(t *testing.T) {
	upstream := &url.URL{Scheme: "http", Host: "proxy.example:3128", User: url.UserPassword("a", "b")}
	for request, want := range map[string]string{
		"GET http://unknown.api.example/page": "http://unknown.api.example/page Basic YTpi",
		"CONNECT unknown.api.example:443":     "unknown.api.example:443 Basic YTpi",
		"CONNECT other.example:443":           "not granted",
		"CONNECT loop.api.example:443":        "loopback",
	} {
		answer, stub := ask(t, &Proxy{Hosts: []string{"api.example"}}, upstream, request+headers)
		if dialled := <-stub.dialled; !strings.Contains(answer, want) || (dialled == upstream.Host) != strings.Contains(want, "Basic") {
			t.Errorf("%s dialled %q, and got:\n%s", request, dialled, answer)
		}
	}
}

func TestTheMachinesProxyIsGivenNoDisguisedAddress(t *testing.T) {
	upstream := &url.URL{Scheme: "http", Host: "proxy.example:3128"}
	for _, host := range []string{"2130706433", "0x7f.1", "app.localhost"} {
		answer, stub := ask(t, &Proxy{AnyHost: true}, upstream, "GET http://"+host+"/page"+headers)
		if dialled := <-stub.dialled; dialled != "" {
			t.Errorf("%s dialled %q, and got:\n%s", host, dialled, answer)
		}
	}
}
