package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/notifier"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/model"
)

// Options are the flags of skillbus serve.
type Options struct {
	DataDir, ConfigFile     string
	Listen, TLSCert, TLSKey string
	NATS                    NATSOptions
	Roles                   []string
	Inbox, Install, Wake    string
	WakeTimeout             time.Duration
	WakeAccess              runner.Access
}

// prepare checks the options and reads the configuration, before anything starts.
func (o Options) prepare() (*server, error) {
	s := &server{Options: o}
	for _, role := range o.Roles {
		if roles := bus.Roles(); !slices.Contains(roles, role) {
			return nil, fmt.Errorf("--only: %q is not a role; use %s", role, strings.Join(roles, ", "))
		}
	}
	if o.Inbox+o.Install+o.Wake != "" && !s.runs("gateway") {
		return nil, errors.New("--inbox, --install and --wake need the gateway role; elsewhere, use skillbus submit --watch, " +
			"sync --watch and run")
	}
	s.Roles = slices.Compact(slices.Sorted(slices.Values(o.Roles)))
	var err error
	if s.ownerToken, err = takeOwnerToken(); err != nil {
		return nil, err
	}
	if s.git, err = gitrepo.TakeAccess(); err != nil {
		return nil, err
	}
	if s.data, err = datadir.Find(o.DataDir); err != nil {
		return nil, err
	}
	s.git.SpoolDir = string(s.data)
	if err := o.WakeAccess.Check(string(s.data)); err != nil {
		return nil, err
	}
	s.config, err = config.Load(s.data.ConfigFile(o.ConfigFile))
	if errors.Is(err, config.ErrNoFile) && o.ConfigFile == "" {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if s.runs("gateway") {
		if s.clientSecret, err = takeClientSecret(s.config.OIDC); err != nil {
			return nil, err
		}
	}
	if s.runs("scanner") {
		if s.rules, err = scan.New(s.config.Scanner.Config); err != nil {
			return nil, err
		}
		s.model = model.NewReader(s.config.Scanner.SecondOpinion, s.data)
	}
	if s.runs("notifier") {
		if s.destinations, err = notifier.Resolve(s.config.Notify, os.Getenv); err != nil {
			return nil, err
		}
	}
	if o.NATS.Embedded() || s.runs("gateway") {
		err = os.MkdirAll(string(s.data), 0o700)
	}
	return s, err
}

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
	flags.StringVar(&o.urlFlag, "nats", "", "use the NATS server at this `URL` instead, "+
		"or the cluster at several with commas between (or set SKILLBUS_NATS_URL)")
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

// Open connects to the named server within wait, or starts one in the data folder.
func (o NATSOptions) Open(data datadir.Dir, wait time.Duration) (*bus.Bus, error) {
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
