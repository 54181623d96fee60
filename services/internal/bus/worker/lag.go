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
func Lags(ctx context.Context, b *bus.Bus, log *store.Log) ([]api.Lag, error) {
	consumers, err := listConsumers(ctx, b, isDurable)
	behind := map[api.Lag]uint64{}
	for _, info := range consumers {
		reader := readerOf(info.Name)
		behind[reader] = max(behind[reader], info.NumPending+uint64(info.NumAckPending))
	}
	log.View(func(s *lifecycle.State) { behind[api.Lag{Role: "scanner"}] = uint64(s.ScanBacklog()) })
	lags := []api.Lag{}
	for lag, count := range behind {
		lag.Events = count
		lags = append(lags, lag)
	}
	slices.SortFunc(lags, func(a, b api.Lag) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Name, b.Name)) })
	return lags, err
}

// listConsumers looks up the log's consumers whose names match. A full listing
// would also wait for the ephemeral ones that a cluster has lost with a node.
func listConsumers(ctx context.Context, b *bus.Bus, match func(name string) bool) (found []*jetstream.ConsumerInfo, err error) {
	stream, err := b.JetStream.Stream(ctx, events.Stream)
	if err != nil {
		return nil, err
	}
	var matching []string
	names := stream.ConsumerNames(ctx)
	for name := range names.Name() {
		if match(name) {
			matching = append(matching, name)
		}
	}
	for _, name := range matching {
		consumer, err := stream.Consumer(ctx, name)
		if err == nil {
			found = append(found, consumer.CachedInfo())
		} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return found, err
		}
	}
	return found, names.Err()
}

// isDurable tells a worker's or a subscriber's consumer from an ephemeral one.
// A subscriber's has its token's name, which cannot hold an underscore.
func isDurable(consumer string) bool {
	return strings.HasPrefix(consumer, Consumer("")) || !strings.Contains(consumer, "_")
}

func readerOf(consumer string) api.Lag {
	if rest, ok := strings.CutPrefix(consumer, Consumer("")); ok {
		role, _, _ := strings.Cut(rest, "_")
		return api.Lag{Role: role}
	}
	return api.Lag{Role: string(api.Subscriber), Name: consumer}
}
