package store

import (
	"context"
	"log/slog"
	"time"

	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	// keepEvents is how long a subscriber may be away and miss nothing.
	keepEvents = 30 * 24 * time.Hour
	// keepArchives leaves ample time for an archive's event to follow it.
	keepArchives = 24 * time.Hour
	// keepConsumers leaves time to give a subscriber a new token of its name.
	keepConsumers = 24 * time.Hour

	// The first round comes soon after the start, and the next when the wall
	// clock says, because a laptop is seldom up for long and its timers sleep.
	firstAfter = 30 * time.Second
	lookEvery  = 10 * time.Minute
	roundEvery = 24 * time.Hour
)

// RunUpkeep does a round each day until ctx ends. Any number may run at once.
func RunUpkeep(ctx context.Context, log *Log, archives *Archives) {
	var last time.Time
	for wait := firstAfter; ; wait = lookEvery {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		now := time.Now().Round(0)
		if now.Sub(last).Abs() < roundEvery {
			continue
		}
		if err := Upkeep(ctx, log, archives, now); err == nil {
			last = now
		} else if ctx.Err() == nil {
			slog.WarnContext(ctx, "old events and unused archives were not removed", "error", err)
		}
	}
}

// Upkeep removes what is old at the given time. It refuses while the gate is held.
func Upkeep(ctx context.Context, log *Log, archives *Archives, now time.Time) error {
	if err := log.Trim(ctx, now.Add(-keepEvents)); err != nil {
		return err
	}
	if err := log.DropConsumers(ctx, now.Add(-keepConsumers)); err != nil {
		return err
	}
	named, err := Read(ctx, log, (*lifecycle.State).Archives)
	if err != nil {
		return err
	}
	return archives.Sweep(ctx, named, now.Add(-keepArchives))
}
