package server

import (
	"context"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/scanner"
)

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
	if s.runs("scanner") {
		if err := scanner.Configure(ctx, s.gate.Log, s.rules); err != nil {
			return err
		}
	}
	_, err = s.gate.Log.Append(ctx, events.Server, func(state *lifecycle.State) (events.Data, error) {
		return state.ConfigureCeiling(s.config.Ceiling(), alone || s.config.UserCeiling != nil)
	})
	return err
}
