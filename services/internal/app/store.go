package app

import (
	"context"
	"io"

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
	return store.WriteBackup(ctx, to, c.gate.Log, c.gate.Archives)
}
