package app

import (
	"context"
	"io"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Verify reads the whole store, and names what is damaged or missing.
func (c Caller) Verify(ctx context.Context) (api.Verification, error) {
	if err := c.Authorize(lifecycle.Inspect, lifecycle.Target{}); err != nil {
		return api.Verification{}, err
	}
	ctx, cancel := c.gate.untilClosing(ctx)
	defer cancel()
	return store.Verify(ctx, c.gate.Log, c.gate.Archives)
}

// Backup writes a copy of the whole store.
func (c Caller) Backup(ctx context.Context, to io.Writer) error {
	if err := c.Authorize(lifecycle.Backup, lifecycle.Target{}); err != nil {
		return err
	}
	ctx, cancel := c.gate.untilClosing(ctx)
	defer cancel()
	return store.WriteBackup(ctx, backupWriter{c, to}, c.gate.Log, c.gate.Archives)
}

// backupWriter stops a backup when its caller's credential ends.
type backupWriter struct {
	caller Caller
	to     io.Writer
}

func (w backupWriter) Write(p []byte) (int, error) {
	if err := w.caller.Authorize(lifecycle.Backup, lifecycle.Target{}); err != nil {
		return 0, err
	}
	return w.to.Write(p)
}

// Resume lifts the hold that follows a restore or a loss. With no hold, it does
// nothing.
func (c Caller) Resume(ctx context.Context) error {
	return c.append(ctx, "", func(s *lifecycle.State) (events.Data, error) { return s.Resume(c.Principal) })
}

// IsHeld reports whether the gate waits for Resume.
func (c Caller) IsHeld() bool {
	return view(c.gate, func(s *lifecycle.State) bool { return s.Held() != nil })
}
