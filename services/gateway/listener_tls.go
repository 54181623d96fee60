package gateway

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"
)

// loadCertificate returns nil if the server is to speak plain HTTP.
func loadCertificate(certFile, keyFile string) (*tls.Certificate, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, errors.New("--tls-cert and --tls-key go together; give both or neither")
	}
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key must name a PEM certificate and its key: %w", err)
	}
	return &certificate, nil
}

// certifiedURL is the listener's address under a name that browsers will accept.
func certifiedURL(leaf *x509.Certificate, address net.TCPAddr) string {
	for _, name := range leaf.DNSNames {
		if !strings.HasPrefix(name, "*") {
			return "https://" + net.JoinHostPort(name, strconv.Itoa(address.Port))
		}
	}
	if len(leaf.IPAddresses) > 0 && leaf.VerifyHostname(address.IP.String()) != nil {
		address.IP = leaf.IPAddresses[0]
	}
	return "https://" + address.String()
}

// tlsListener speaks TLS, and to this machine alone also plain HTTP. Commands
// here reach the server by its address, which a certificate seldom names.
type tlsListener struct {
	net.Listener
	config   *tls.Config
	accepted chan acceptResult
	open     context.Context
	close    context.CancelFunc
}

type acceptResult struct {
	conn net.Conn
	err  error
}

func newTLSListener(inner net.Listener, certificate tls.Certificate) *tlsListener {
	l := &tlsListener{
		Listener: inner, accepted: make(chan acceptResult),
		// Under HTTP/2, uploads that wait their turn would fill the connection's
		// one window, and stall those whose turn it is.
		config: &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"http/1.1"}},
	}
	l.open, l.close = context.WithCancel(context.Background())
	go func() {
		for l.open.Err() == nil {
			if conn, err := inner.Accept(); err != nil {
				l.deliver(acceptResult{err: err})
			} else {
				// wrap waits for the first byte, which must not block the next Accept.
				go func() { l.deliver(acceptResult{conn: l.wrap(conn)}) }()
			}
		}
	}()
	return l
}

func (l *tlsListener) wrap(conn net.Conn) net.Conn {
	const handshakeRecord = 0x16
	peer, own := conn.RemoteAddr().(*net.TCPAddr).IP, conn.LocalAddr().(*net.TCPAddr).IP
	if !peer.IsLoopback() && !peer.Equal(own) {
		return tls.Server(conn, l.config)
	}
	peeked := peekedConn{conn, bufio.NewReader(conn)}
	_ = conn.SetReadDeadline(time.Now().Add(10 * time.Second))
	first, err := peeked.reader.Peek(1)
	_ = conn.SetReadDeadline(time.Time{})
	if err == nil && first[0] != handshakeRecord {
		return peeked
	}
	return tls.Server(peeked, l.config)
}

func (l *tlsListener) deliver(a acceptResult) {
	select {
	case l.accepted <- a:
	case <-l.open.Done():
		if a.conn != nil {
			a.conn.Close()
		}
	}
}

func (l *tlsListener) Accept() (net.Conn, error) {
	select {
	case a := <-l.accepted:
		return a.conn, a.err
	case <-l.open.Done():
		return nil, net.ErrClosed
	}
}

func (l *tlsListener) Close() error {
	l.close()
	return l.Listener.Close()
}

type peekedConn struct {
	net.Conn
	reader *bufio.Reader
}

func (c peekedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }
