package testenv

import (
	"io"
	"net"
	"sync"
)

// routeProxy carries the routes between nodes, and can cut nodes off. A cut
// route is silent rather than closed, as when a cable is pulled.
type routeProxy struct {
	changed   *sync.Cond
	cut       map[*Node]bool
	closed    bool
	listeners []net.Listener
}

func newRouteProxy() *routeProxy {
	return &routeProxy{changed: sync.NewCond(new(sync.Mutex)), cut: map[*Node]bool{}}
}

// route returns the address at which one node dials another.
func (s *routeProxy) route(from, to *Node) (string, error) {
	return s.listen(func(near net.Conn) {
		far, err := net.Dial("tcp", to.routeAddress)
		if err != nil {
			return
		}
		defer far.Close()
		go func() {
			_, _ = io.Copy(gatedWriter{s, from, to, near}, far)
			near.Close()
		}()
		_, _ = io.Copy(gatedWriter{s, from, to, far}, near)
	})
}

func (s *routeProxy) listen(serve func(net.Conn)) (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	s.listeners = append(s.listeners, listener)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				serve(conn)
			}()
		}
	}()
	return listener.Addr().String(), nil
}

func (s *routeProxy) update(how func()) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	how()
	s.changed.Broadcast()
}

func (s *routeProxy) isCut(n *Node) bool {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	return s.cut[n]
}

func (s *routeProxy) close() {
	s.update(func() { s.closed = true })
	for _, listener := range s.listeners {
		listener.Close()
	}
}

// gatedWriter holds back what is written to it while either end is cut off.
type gatedWriter struct {
	proxy *routeProxy
	a, b  *Node
	to    io.Writer
}

func (w gatedWriter) Write(data []byte) (int, error) {
	s := w.proxy
	s.changed.L.Lock()
	for !s.closed && (s.cut[w.a] || s.cut[w.b]) {
		s.changed.Wait()
	}
	s.changed.L.Unlock()
	return w.to.Write(data)
}
