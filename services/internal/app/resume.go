package app

import (
	"context"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// Resume lifts the hold that follows a restore or a loss. With no hold, it does
// nothing.
func (c Caller) Resume(ctx context.Context) error {
	return c.append(ctx, "", func(s *lifecycle.State) (events.Data, error) { return s.Resume(c.Principal) })
}

// IsHeld reports whether the gate waits for Resume.
func (c Caller) IsHeld() (held bool) {
	c.gate.Log.View(func(s *lifecycle.State) { held = s.Held() != nil })
	return held
}
