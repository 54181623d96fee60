package store

import (
	"context"
	"errors"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Rebuild reads the stream afresh into a state of its own, as a process that
// started now would.
func (l *Log) Rebuild(ctx context.Context) (*lifecycle.State, error) {
	s := lifecycle.NewState()
	// The second round brings the notice of any trim that ran during the first.
	for range 2 {
		end, err := l.end.find(ctx)
		if err != nil {
			return nil, err
		}
		if err := l.Scan(ctx, s.Position(), end, func(m Message) error {
			e, err := m.Decode()
			if errors.Is(err, events.ErrNewerFormat) {
				return err
			}
			apply(s, m, e, err)
			return nil
		}); err != nil {
			return nil, err
		}
		s.ApplyMissing(end)
	}
	return s, nil
}
