package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Consumer is the name of a role's durable consumer. No token can have it.
func Consumer(role string) string { return "worker_" + role }

// Lags says how far behind each subscriber is, and each role's slowest consumer.
// The scanners have none, and are behind by the scans that are due.
//
// It goes by names, since a full listing also waits for the ephemeral consumers
// that a cluster has lost with a node.
func Lags(ctx context.Context, b *bus.Bus, log *store.Log) ([]api.Lag, error) {
	stream, err := b.JetStream.Stream(ctx, events.Stream)
	if err != nil {
		return nil, err
	}
	behind := map[api.Lag]uint64{}
	names := stream.ConsumerNames(ctx)
	for name := range names.Name() {
		reader, durable := readerOf(name)
		if !durable || err != nil {
			continue
		}
		var consumer jetstream.Consumer
		if consumer, err = stream.Consumer(ctx, name); err == nil {
			info := consumer.CachedInfo()
			behind[reader] = max(behind[reader], info.NumPending+uint64(info.NumAckPending))
		} else if errors.Is(err, jetstream.ErrConsumerNotFound) {
			err = nil
		}
	}
	log.View(func(s *lifecycle.State) { behind[api.Lag{Role: "scanner"}] = uint64(s.ScanBacklog()) })
	lags := []api.Lag{}
	for lag, count := range behind {
		lag.Events = count
		lags = append(lags, lag)
	}
	slices.SortFunc(lags, func(a, b api.Lag) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name)) })
	return lags, cmp.Or(err, names.Err())
}

// readerOf tells whose a consumer is. A subscriber's bears its token's name,
// which unlike a reader's has no underscore.
func readerOf(consumer string) (reader api.Lag, durable bool) {
	if rest, ok := strings.CutPrefix(consumer, Consumer("")); ok {
		role, _, _ := strings.Cut(rest, "_")
		return api.Lag{Role: role}, true
	}
	return api.Lag{Role: string(api.Subscriber), Name: consumer}, !strings.Contains(consumer, "_")
}
