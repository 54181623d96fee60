package bus

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	natsconf "github.com/skillbus/skillbus/deploy/nats"
)

// Embed starts a NATS server that keeps its data under dataDir and listens on
// listen, where port 0 picks a free one. With a certificate, clients must use
// TLS. The workers' keys exist only in this process's memory.
func Embed(dataDir, listen string, t TLS) (_ *Bus, err error) {
	lock := flock.New(filepath.Join(dataDir, "lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another skillbus is using %s; stop it, or give this one its own --data", dataDir)
	}
	stop := func() { _ = lock.Unlock() }
	defer func() {
		if err != nil {
			stop()
		}
	}()

	keys, err := NewKeys()
	if err != nil {
		return nil, err
	}
	options, err := embeddedOptions(dataDir, listen, t, keys)
	if err != nil {
		return nil, err
	}
	srv, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	logger := &serverLog{fatal: make(chan error, 1), errors: rate.Sometimes{First: 20, Interval: time.Second}}
	srv.SetLogger(logger, false, false)
	srv.Start()
	stop = func() {
		srv.Shutdown()
		srv.WaitForShutdown()
		_ = lock.Unlock()
	}
	for !srv.ReadyForConnections(time.Millisecond) {
		select {
		case err := <-logger.fatal:
			return nil, fmt.Errorf("the embedded NATS server did not start: %w; if its port is taken, choose another with --nats-listen", err)
		default:
		}
	}
	b, err := connect("", nats.InProcessServer(srv), keys.Option())
	if err != nil {
		return nil, err
	}
	b.PublicURL, b.Issuer, b.nodes, b.stop = embeddedURL(srv, t), keys.issuer, 1, stop
	b.DataDir = dataDir
	return b, nil
}

func embeddedOptions(dataDir, listen string, t TLS, keys Keys) (*server.Options, error) {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, fmt.Errorf("--nats-listen wants HOST:PORT: %w", err)
	}
	options := &server.Options{
		Port: cmp.Or(address.Port, server.RANDOM_PORT), NoSigs: true,
		JetStream: true, StoreDir: dataDir,
		// The default syncs every two minutes, which loses acknowledged writes
		// when the power fails.
		SyncAlways: true,
		// The default is a share of the space that is free at the start, and
		// space that is freed later would go unused. The archives watch the disk.
		JetStreamMaxStore: 1 << 50,
	}
	if address.IP != nil {
		options.Host = address.IP.String()
	}
	if err := t.check(); err != nil {
		return nil, err
	}
	if t.Cert != "" {
		if options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: t.Cert, KeyFile: t.Key}); err != nil {
			return nil, fmt.Errorf("--nats-cert: %w", err)
		}
	}
	return options, options.ProcessConfigString(strings.Join(append(keys.Variables(), natsconf.Accounts), "\n"))
}

// embeddedURL reaches the server from this machine.
func embeddedURL(srv *server.Server, t TLS) string {
	address := *srv.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if t.Cert != "" {
		return "tls://" + address.String()
	}
	return "nats://" + address.String()
}

// serverLog passes on what an operator needs of the embedded server's log.
type serverLog struct {
	fatal chan error
	// Any client can cause errors, and must not fill the disk with them.
	errors rate.Sometimes
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (*serverLog) Warnf(format string, args ...any) {
	slog.Debug("embedded NATS", "warning", fmt.Sprintf(format, args...))
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.errors.Do(func() { slog.Warn("embedded NATS", "error", fmt.Sprintf(format, args...)) })
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
