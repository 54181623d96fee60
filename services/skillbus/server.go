package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/approval"
	"github.com/skillbus/skillbus/services/author"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/notifier"
	"github.com/skillbus/skillbus/services/scanner"
	"github.com/skillbus/skillbus/services/scheduler"
)

// server is one process of the gate. This file is its wiring.
type server struct {
	serveOptions
	data       dataFolder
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
	agent, doors, workers *stage
}

func (s *server) runs(role string) bool { return slices.Contains(s.only, role) }

func (s *server) run(ctx context.Context) (err error) {
	endTelemetry, err := s.startTelemetry(ctx)
	if err != nil {
		return err
	}
	defer endTelemetry()
	door, err := s.listenHTTP()
	if err != nil {
		return err
	}
	defer door.Close()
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
	s.agent, s.doors, s.workers = newStage(stop), newStage(stop), newStage(stop)
	defer func() {
		err = cmp.Or(s.agent.end(agentStopTimeout), s.doors.end(doorsStopTimeout), s.workers.end(workersStopTimeout), err)
	}()
	s.gate = &app.Gate{Bus: b, Log: log, Archives: archives, PublicURL: cmp.Or(s.config.PublicURL, door.url), Closing: s.doors.ctx.Done()}
	s.workers.start(log.Run)
	if err := s.start(ctx, door); err != nil {
		return err
	}
	<-ctx.Done()
	return nil
}

func (s *server) start(ctx context.Context, door *httpDoor) error {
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
	return s.startDefaultAgent(door.url)
}

func (s *server) startRole(ctx context.Context, role string, door *httpDoor) error {
	switch role {
	case "gateway":
		return s.startGateway(ctx, door)
	case "notifier":
		return s.startNotifier(ctx)
	default:
		return s.startRouter(ctx, role)
	}
}

func (s *server) startGateway(ctx context.Context, door *httpDoor) error {
	if err := s.issueFirstTokens(ctx); err != nil {
		return err
	}
	if err := s.data.write(urlFile, door.url); err != nil {
		return err
	}
	if err := s.startNATSDoor(); err != nil {
		return err
	}
	if err := bus.AnnouncePages(s.gate.Bus, s.gate.PublicURL); err != nil {
		return err
	}
	s.doors.start(s.gate.WatchWorkers)
	return s.startReport(ctx, door.url)
}

func (s *server) startRouter(ctx context.Context, role string) error {
	r, err := worker.NewRouter(role, s.gate.Bus, s.gate.Log)
	if err != nil {
		return err
	}
	switch role {
	case "author":
		author.Register(r, s.gate.Archives)
	case "scanner":
		err = scanner.Register(r, s.gate.Archives, s.rules)
	case "approval":
		approval.Register(r, s.gate.Archives)
	case "scheduler":
		scheduler.Register(r, s.gate.Archives)
	}
	if err != nil {
		return err
	}
	s.workers.start(r.Run)
	select {
	case <-r.Ready():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
