package store

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	// eventRetention is how long a subscriber may be away and miss nothing.
	eventRetention = 30 * 24 * time.Hour
	// archiveRetention leaves ample time for an archive's event to follow it.
	archiveRetention = 24 * time.Hour
	// consumerRetention leaves time to give a subscriber a new token of its name.
	consumerRetention = 24 * time.Hour

	// Upkeep runs soon after the start, and then by the wall clock, because a
	// laptop is seldom up for long and its timers stop while it sleeps.
	firstUpkeepDelay   = 30 * time.Second
	upkeepPollInterval = 10 * time.Minute
	upkeepInterval     = 24 * time.Hour
)

// RunUpkeep does a round each day until ctx ends. Any number may run at once.
func RunUpkeep(ctx context.Context, log *Log, archives *Archives) {
	var last time.Time
	for wait := firstUpkeepDelay; bus.Sleep(ctx, wait); wait = upkeepPollInterval {
		now := time.Now().Round(0)
		if now.Sub(last).Abs() < upkeepInterval {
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
	if err := log.trimBefore(ctx, now.Add(-eventRetention)); err != nil {
		return err
	}
	if err := log.dropConsumers(ctx, now.Add(-consumerRetention)); err != nil {
		return err
	}
	named, err := Read(ctx, log, (*lifecycle.State).Archives)
	if err != nil {
		return err
	}
	return archives.Sweep(ctx, named, now.Add(-archiveRetention))
}

// dropConsumers deletes the consumer of each subscriber that was revoked before
// a time and has had no token since.
func (l *Log) dropConsumers(ctx context.Context, before time.Time) error {
	names, err := Read(ctx, l, func(s *lifecycle.State) ([]string, error) { return s.SubscribersRevokedBefore(before), nil })
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := l.stream.DeleteConsumer(ctx, name); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
	}
	return nil
}
