// Package server wires one process of the gate: its store, workers and listeners.
package server

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/gateway"
	"github.com/skillbus/skillbus/services/gateway/natsapi"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/notifier"
	"github.com/skillbus/skillbus/services/skillbus/daemon"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

// The time that each group has to stop. With [daemon.StopTimeout] they stay
// under the minute after which the shipped deployments kill a process.
const (
	doorsStopTimeout   = gateway.DrainTimeout + time.Second
	workersStopTimeout = 15 * time.Second
	// StopTimeout covers all groups, closing the store and flushing traces.
	StopTimeout = 55 * time.Second
)

// Run serves until ctx ends or a part fails.
func Run(ctx context.Context, o Options) error {
	s, err := o.prepare()
	if err != nil {
		return err
	}
	return s.run(ctx)
}

// server is one process of the gate. This file is its wiring.
type server struct {
	Options
	data       datadir.Dir
	config     config.Config
	ownerToken string
	// These are set only for the roles that use them.
	rules        *scan.Scanner
	destinations []notifier.Destination

	gate *app.Gate
	// url is where the default agent reaches the HTTP API.
	url string
	// The stages stop in this order, so that each can finish what it has in
	// hand: the default agent needs the doors, and the doors need the workers.
	agent, doors, workers *daemon.Group
}

func (s *server) runs(role string) bool { return slices.Contains(s.Roles, role) }

func (s *server) run(ctx context.Context) (err error) {
	endTelemetry, err := s.startTelemetry(ctx)
	if err != nil {
		return err
	}
	defer endTelemetry()
	door, err := gateway.Listen(s.Listen, s.TLSCert, s.TLSKey)
	if err != nil {
		return err
	}
	defer door.Close()
	s.config.PublicURL = cmp.Or(s.config.PublicURL, door.TLSURL)
	b, err := s.openBus()
	if err != nil {
		return err
	}
	defer b.Close()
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
	s.agent, s.doors, s.workers = daemon.NewGroup(stop), daemon.NewGroup(stop), daemon.NewGroup(stop)
	defer func() {
		err = cmp.Or(s.agent.Stop(daemon.StopTimeout), s.doors.Stop(doorsStopTimeout), s.workers.Stop(workersStopTimeout), err)
	}()
	s.gate = &app.Gate{Bus: b, Log: log, Archives: archives, PublicURL: cmp.Or(s.config.PublicURL, door.URL), Closing: s.doors.Done()}
	s.workers.Go(log.Run)
	if err := s.start(ctx, door); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (s *server) start(ctx context.Context, door *gateway.Listener) error {
	if err := s.recordSettings(ctx); err != nil {
		return err
	}
	for _, role := range bus.Roles() {
		if s.runs(role) {
			if err := s.startRole(ctx, role, door); err != nil {
				return err
			}
		}
	}
	s.startUpkeep()
	if err := s.announceRoles(); err != nil {
		return err
	}
	s.serveHTTP(door)
	return s.startDefaultAgent(door.URL)
}

func (s *server) startRole(ctx context.Context, role string, door *gateway.Listener) error {
	switch role {
	case "gateway":
		return s.startGateway(ctx, door)
	case "notifier":
		return s.startNotifier(ctx)
	default:
		return s.startRouter(ctx, role)
	}
}

func (s *server) startGateway(ctx context.Context, door *gateway.Listener) error {
	if err := s.issueFirstTokens(ctx); err != nil {
		return err
	}
	if err := s.data.Write(datadir.URLFile, door.URL); err != nil {
		return err
	}
	if err := s.startNATSDoor(); err != nil {
		return err
	}
	if err := bus.AnnouncePages(s.gate.Bus, s.gate.PublicURL); err != nil {
		return err
	}
	s.doors.Go(s.gate.WatchWorkers)
	return s.startReport(ctx, door.URL)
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
	door, err := natsapi.Open(s.gate)
	if err == nil {
		s.doors.Go(door.Run)
	}
	return err
}
