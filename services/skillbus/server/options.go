package server

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/notifier"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

// Options are the flags of skillbus serve.
type Options struct {
	DataDir, ConfigFile     string
	Listen, TLSCert, TLSKey string
	NATS                    NATSOptions
	Roles                   []string
	Inbox, Install, Wake    string
	WakeTimeout             time.Duration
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
		return nil, errors.New("--inbox, --install and --wake need the gateway role; elsewhere, use skillbus submit --watch, sync --watch and run")
	}
	s.Roles = slices.Compact(slices.Sorted(slices.Values(o.Roles)))
	var err error
	if s.ownerToken, err = takeOwnerToken(); err != nil {
		return nil, err
	}
	if s.data, err = datadir.Find(o.DataDir); err != nil {
		return nil, err
	}
	s.config, err = config.Load(s.data.ConfigFile(o.ConfigFile))
	if errors.Is(err, config.ErrNoFile) && o.ConfigFile == "" {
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
	if o.NATS.Embedded() || s.runs("gateway") {
		err = os.MkdirAll(string(s.data), 0o700)
	}
	return s, err
}
