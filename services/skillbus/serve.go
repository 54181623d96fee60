package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/notifier"
)

type serveOptions struct {
	dataFlag, configFile    string
	listen, tlsCert, tlsKey string
	nats                    natsOptions
	only                    []string
	inbox, install, wake    string
	wakeTimeout             time.Duration
}

func serveCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gate: every worker, on an embedded NATS server",
		Long: `Run the gate: every worker, on an embedded NATS server or on yours.

Until an owner has a token, and whenever it starts on a terminal, it prints a
one-time code to sign in with. SKILLBUS_OWNER_TOKEN, of 32 characters or more,
sets the owner's token instead.`,
		Example: `  skillbus serve
  skillbus serve --inbox ~/drafts --install ~/.claude/skills --wake "claude -p --add-dir {skill_dir}"
  skillbus serve --nats nats://nats-1:4222 --nats-creds worker.creds --only scanner`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := o.prepare()
			if err != nil {
				return err
			}
			return s.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.dataFlag, "data", "", "the data `DIR` (default: SKILLBUS_DATA, or skillbus in your configuration folder)")
	flags.StringVar(&o.configFile, "config", "", "the configuration `FILE` (default: skillbus.yaml in the data folder)")
	flags.StringVar(&o.listen, "listen", defaultListen, "`HOST:PORT` for HTTP")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "serve HTTPS with the certificate in this `FILE`")
	flags.StringVar(&o.tlsKey, "tls-key", "", "the `FILE` with that certificate's key")
	o.nats.addFlags(flags)
	flags.StringSliceVar(&o.only, "only", bus.Roles(), "run only these `ROLES`")
	flags.StringVar(&o.inbox, "inbox", "", "submit the skills written under `DIR`, as the default agent")
	flags.StringVar(&o.install, "install", "", "keep the default agent's approved skills in `DIR`")
	flags.StringVar(&o.wake, "wake", "", "start `CMD` for each of the default agent's triggers")
	flags.DurationVar(&o.wakeTimeout, "wake-timeout", runner.DefaultTimeout, "end a woken command that runs for longer than this")
	return cmd
}

// prepare checks the options and reads the configuration, before anything starts.
func (o serveOptions) prepare() (*server, error) {
	s := &server{serveOptions: o}
	for _, role := range o.only {
		if roles := bus.Roles(); !slices.Contains(roles, role) {
			return nil, fmt.Errorf("--only: %q is not a role; use %s", role, strings.Join(roles, ", "))
		}
	}
	if o.inbox+o.install+o.wake != "" && !s.runs("gateway") {
		return nil, errors.New("--inbox, --install and --wake need the gateway role; elsewhere, use skillbus submit --watch, sync --watch and run")
	}
	s.only = slices.Compact(slices.Sorted(slices.Values(o.only)))
	var err error
	if s.ownerToken, err = takeOwnerToken(); err != nil {
		return nil, err
	}
	if s.data, err = findData(o.dataFlag); err != nil {
		return nil, err
	}
	s.config, err = config.Load(s.data.configFile(o.configFile))
	if errors.Is(err, config.ErrNoFile) && o.configFile == "" {
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if s.runs("scanner") {
		if s.rules, err = scan.New(s.config.Scanner); err != nil {
			return nil, err
		}
	}
	if s.runs("notifier") {
		if s.destinations, err = notifier.Resolve(s.config.Notify, os.Getenv); err != nil {
			return nil, err
		}
	}
	if o.nats.embedded() || s.runs("gateway") {
		err = os.MkdirAll(string(s.data), 0o700)
	}
	return s, err
}
