package server

import (
	"cmp"
	"context"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/approval"
	"github.com/skillbus/skillbus/services/author"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/notifier"
	"github.com/skillbus/skillbus/services/scanner"
	"github.com/skillbus/skillbus/services/scheduler"
)

func (s *server) startNotifier(ctx context.Context) error {
	alone := s.NATS.Embedded()
	if !alone && s.config.Notify == nil {
		return nil // Without a list of its own, it must not replace another notifier's.
	}
	pages := s.gate.PublicURL
	if s.config.PublicURL == "" && !s.runs("gateway") {
		// If no gateway is up yet, links lead here and are passed on to one.
		pages = cmp.Or(bus.FindPages(ctx, s.gate.Bus), pages)
	}
	n := &notifier.Notifier{
		Bus: s.gate.Bus, Log: s.gate.Log, Archives: s.gate.Archives,
		PublicURL: pages, Destinations: s.destinations, Alone: alone,
	}
	if err := n.Open(ctx); err != nil {
		return err
	}
	s.workers.Go(n.Run)
	return nil
}

func (s *server) startRouter(ctx context.Context, role string) error {
	r := worker.NewRouter(role, s.gate.Bus, s.gate.Log)
	var err error
	switch role {
	case "author":
		author.Register(r, s.gate.Archives)
		sources := s.config.Sources
		author.RegisterSources(r, s.gate.Archives, author.Sources{Access: s.git, Interval: sources.Interval(), FileRoots: sources.FileRoots})
	case "scanner":
		err = scanner.Register(r, s.gate.Archives, s.rules, s.model)
	case "approval":
		approval.Register(r, s.gate.Archives)
	case "scheduler":
		scheduler.Register(r, s.gate.Archives)
	}
	if err != nil {
		return err
	}
	s.workers.Go(r.Run)
	select {
	case <-r.Ready():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// startUpkeep removes old events and archives. The author, which adds
// most to the store, also clears it.
func (s *server) startUpkeep() {
	if s.runs("author") {
		s.workers.Go(func(ctx context.Context) error {
			store.RunUpkeep(ctx, s.gate.Log, s.gate.Archives)
			return nil
		})
		s.workers.Go(func(ctx context.Context) error {
			store.RunErasures(ctx, s.gate.Log, s.gate.Archives)
			return nil
		})
	}
}

// recordSettings writes this process's settings into the log, where every
// process takes them from. An embedded server is the only process, so its
// defaults count as stated. On a shared server, one that was given no
// configuration must not undo another's.
func (s *server) recordSettings(ctx context.Context) error {
	alone := s.NATS.Embedded()
	schedule, err := s.config.Scheduler.Settings()
	if err != nil {
		return err
	}
	if _, err := s.gate.Log.Append(ctx, events.Server, func(state *lifecycle.State) (events.Data, error) {
		return state.ConfigureSchedule(schedule, alone || s.config.Scheduler != nil)
	}); err != nil {
		return err
	}
	if _, err := s.gate.Log.Append(ctx, events.Server, func(state *lifecycle.State) (events.Data, error) {
		return state.ConfigureApproval(s.config.Approval.Setting(), alone || s.config.Approval.Approvers != "")
	}); err != nil {
		return err
	}
	if s.runs("scanner") {
		if err := scanner.Configure(ctx, s.gate.Log, s.rules, s.model); err != nil {
			return err
		}
	}
	_, err = s.gate.Log.Append(ctx, events.Server, func(state *lifecycle.State) (events.Data, error) {
		return state.ConfigureCeiling(s.config.Ceiling(), alone || s.config.UserCeiling != nil)
	})
	return err
}
