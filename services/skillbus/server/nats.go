package server

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/skillbus/skillbus/services/gateway/natsdoor"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

// NATSOptions say which NATS server holds the log.
type NATSOptions struct {
	// Listen is the embedded server's address.
	Listen                    string
	urlFlag, creds, publicURL string
	tls                       bus.TLS
}

// AddFlags binds the options to the --nats flags.
func (o *NATSOptions) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Listen, "nats-listen", "127.0.0.1:7421", "`HOST:PORT` for the embedded NATS server; port 0 picks a free one")
	flags.StringVar(&o.urlFlag, "nats", "", "use the NATS server at this `URL` instead, or the cluster at several with commas between (or set SKILLBUS_NATS_URL)")
	flags.StringVar(&o.creds, "nats-creds", "", "the .creds or nkey seed `FILE` for --nats (or set SKILLBUS_NATS_SEED)")
	flags.StringVar(&o.tls.CA, "nats-ca", "", "trust the certificate authority in this `FILE` for --nats")
	flags.StringVar(&o.tls.Cert, "nats-cert", "", "the certificate `FILE` to show --nats, or for the embedded server to show its clients")
	flags.StringVar(&o.tls.Key, "nats-key", "", "the `FILE` with the key of --nats-cert")
	flags.StringVar(&o.publicURL, "nats-public-url", "", "the `URL` at which agents and subscribers reach NATS, if not the workers' own")
}

// natsEnvironment takes the workers' secrets out of the environment, so that no
// command that the server starts inherits them.
var natsEnvironment = sync.OnceValue(func() bus.Remote {
	take := func(name string) string {
		defer os.Unsetenv(name)
		return os.Getenv(name)
	}
	return bus.Remote{URLs: take("SKILLBUS_NATS_URL"), Seed: take("SKILLBUS_NATS_SEED")}
})

func (o NATSOptions) url() string { return cmp.Or(o.urlFlag, natsEnvironment().URLs) }

// Embedded reports whether no NATS server was named, so that the process runs its own.
func (o NATSOptions) Embedded() bool { return o.url() == "" }

// Open connects to the named server, or starts one in the data folder.
func (o NATSOptions) Open(data datadir.Dir) (*bus.Bus, error) { return o.await(data, 5*time.Second) }

func (o NATSOptions) await(data datadir.Dir, wait time.Duration) (*bus.Bus, error) {
	if o.Embedded() {
		if o.creds != "" || o.tls.CA != "" {
			return nil, errors.New("--nats-creds and --nats-ca are for a server that is already running; name it with --nats")
		}
		return bus.Embed(string(data), o.Listen, o.tls)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return bus.Connect(ctx, bus.Remote{URLs: o.url(), CredsFile: o.creds, Seed: natsEnvironment().Seed, TLS: o.tls}, wait)
}

func (s *server) openBus() (*bus.Bus, error) {
	b, err := s.NATS.await(s.data, bus.ClusterStartTimeout)
	if err == nil && b.Issuer != nil {
		b.PublicURL = cmp.Or(s.NATS.publicURL, b.PublicURL)
	}
	return b, err
}

func (s *server) startNATSDoor() error {
	if s.gate.Bus.Issuer == nil {
		return nil
	}
	door, err := natsdoor.Open(s.gate)
	if err == nil {
		s.doors.Go(door.Run)
	}
	return err
}
