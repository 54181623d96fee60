package server

import (
	"cmp"
	"context"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/notifier"
)

func (s *server) startNotifier(ctx context.Context) error {
	alone := s.NATS.Embedded()
	if !alone && s.config.Notify == nil {
		return nil // Given no list, it must not undo another notifier's.
	}
	pages := s.gate.PublicURL
	if s.config.PublicURL == "" && !s.runs("gateway") {
		// If no gateway is up yet, links lead here and are passed on to one.
		pages = cmp.Or(bus.FindPages(ctx, s.gate.Bus), pages)
	}
	n := &notifier.Notifier{Bus: s.gate.Bus, Log: s.gate.Log, PublicURL: pages, Destinations: s.destinations, Alone: alone}
	if err := n.Open(ctx); err != nil {
		return err
	}
	s.workers.Go(n.Run)
	return nil
}
