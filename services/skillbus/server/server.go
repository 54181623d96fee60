// Package server wires one process of the gate: its store, workers and listeners.
package server

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/gateway"
	"github.com/skillbus/skillbus/services/gateway/natsapi"
	"github.com/skillbus/skillbus/services/gateway/sso"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/notifier"
	"github.com/skillbus/skillbus/services/scanner/opinion"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

// The time that each group has to stop. With [daemon.StopTimeout] they stay
// under the minute after which the shipped deployments kill a process.
const (
	listenersStopTimeout = gateway.DrainTimeout + time.Second
	workersStopTimeout   = 15 * time.Second
	// StopTimeout covers all groups, closing the store and flushing traces.
	StopTimeout = 55 * time.Second
)

// server is one process of the gate. This file is its wiring.
type server struct {
	Options
	data       datadir.Dir
	config     config.Config
	ownerToken string
	// clientSecret and provider are set for a gateway that has an identity provider.
	clientSecret string
	provider     *sso.Provider
	// These are set only for the roles that use them.
	rules        *scan.Scanner
	model        *opinion.Reader
	destinations []notifier.Destination
	git          *gitrepo.Access

	gate *app.Gate
	// The groups stop in this order, so that each can finish its work in
	// flight: the default agent needs the listeners, and they need the workers.
	agent, listeners, workers *daemon.Group
}

func (s *server) runs(role string) bool { return slices.Contains(s.Roles, role) }

// Run serves until ctx ends or a part fails.
func Run(ctx context.Context, o Options) (err error) {
	s, err := o.prepare()
	if err != nil {
		return err
	}
	if s.runs("gateway") {
		release, err := daemon.ClaimConnections(s.data, true)
		if err != nil {
			return err
		}
		defer release()
	}
	store.LimitGarbage()
	endTelemetry, err := s.startTelemetry(ctx)
	if err != nil {
		return err
	}
	defer endTelemetry()
	listener, err := gateway.Listen(s.Listen, s.TLSCert, s.TLSKey)
	if err != nil {
		return err
	}
	defer listener.Close()
	s.config.PublicURL = cmp.Or(s.config.PublicURL, listener.TLSURL)
	b, err := s.NATS.Open(s.data, bus.ClusterStartTimeout)
	if err != nil {
		return err
	}
	defer b.Close()
	if b.Issuer != nil {
		b.PublicURL = cmp.Or(s.NATS.publicURL, b.PublicURL)
	}
	archives, err := store.OpenArchives(ctx, b)
	if err != nil {
		return err
	}
	log, err := store.OpenLog(ctx, b)
	if err != nil {
		return err
	}
	defer log.Close()

	ctx, stop := context.WithCancel(ctx)
	s.agent, s.listeners, s.workers = daemon.NewGroup(stop), daemon.NewGroup(stop), daemon.NewGroup(stop)
	defer func() {
		err = cmp.Or(s.agent.Stop(daemon.StopTimeout), s.listeners.Stop(listenersStopTimeout), s.workers.Stop(workersStopTimeout), err)
	}()
	s.gate = &app.Gate{Bus: b, Log: log, Archives: archives, PublicURL: cmp.Or(s.config.PublicURL, listener.URL), Closing: s.listeners.Context()}
	s.gate.Local = listener.IsLocal(s.gate.PublicURL)
	s.workers.Go(log.Run)
	if err := s.start(ctx, listener); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (s *server) start(ctx context.Context, listener *gateway.Listener) error {
	if err := s.recordSettings(ctx); err != nil {
		return err
	}
	for _, role := range bus.Roles() {
		var err error
		switch {
		case !s.runs(role):
		case role == "gateway":
			err = s.startGateway(ctx, listener)
		case role == "notifier":
			err = s.startNotifier(ctx)
		default:
			err = s.startRouter(ctx, role)
		}
		if err != nil {
			return err
		}
	}
	s.startUpkeep()
	if err := s.announceRoles(); err != nil {
		return err
	}
	s.serveHTTP(listener)
	return s.startDefaultAgent(listener.URL)
}

func (s *server) startGateway(ctx context.Context, listener *gateway.Listener) error {
	if err := s.issueFirstTokens(ctx); err != nil {
		return err
	}
	if err := s.startSignIn(ctx); err != nil {
		return err
	}
	if err := s.data.Write(datadir.URLFile, listener.URL); err != nil {
		return err
	}
	if s.gate.Bus.Issuer != nil {
		nats, err := natsapi.Open(s.gate)
		if err != nil {
			return err
		}
		s.listeners.Go(nats.Run)
	}
	if err := bus.AnnouncePages(s.gate.Bus, s.gate.PublicURL); err != nil {
		return err
	}
	s.listeners.Go(s.gate.WatchWorkers)
	s.gate.Reports = store.NewReports(s.gate.Bus)
	s.workers.Go(s.gate.Reports.Run)
	return s.startReport(ctx, listener.URL)
}

func (s *server) startTelemetry(ctx context.Context) (end func(), err error) {
	if err := cmp.Or(telemetry.LogTo(os.Stderr), telemetry.ExportMetrics()); err != nil {
		return nil, err
	}
	service := "skillbus"
	if len(s.Roles) == 1 {
		service += "-" + s.Roles[0]
	}
	return telemetry.ExportTraces(ctx, service)
}

// announceRoles shows the process to skillbus status and to its metrics' readers.
func (s *server) announceRoles() error {
	if err := cmp.Or(registerMetrics(s.gate), bus.AnnounceRoles(s.gate.Bus, s.Roles)); err != nil {
		return err
	}
	if !s.runs("gateway") { // A gateway prints its own greeting.
		slog.Info("ready", "roles", s.Roles)
	}
	return nil
}
