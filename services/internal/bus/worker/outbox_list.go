package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// healthKey is where a consumer's metadata holds its api.Destination.
const healthKey = "skillbus.destination"

func consumerName(id string) string { return Consumer("notifier_" + id) }

// Destinations describes every destination that has an outbox, in order of name.
func Destinations(ctx context.Context, b *bus.Bus) ([]api.Destination, error) {
	consumers, err := list(ctx, b)
	found := make([]api.Destination, len(consumers))
	for i, info := range consumers {
		found[i] = describe(info)
	}
	slices.SortFunc(found, func(a, b api.Destination) int { return cmp.Compare(a.Name, b.Name) })
	return found, err
}

func describe(info *jetstream.ConsumerInfo) api.Destination {
	d := api.Destination{Name: info.Name}
	// One whose metadata was edited by hand goes by its consumer's name.
	_ = json.Unmarshal([]byte(info.Config.Metadata[healthKey]), &d)
	d.Pending = int(info.NumPending) + info.NumAckPending
	return d
}

// list goes by names, since a full listing waits for every consumer of the log,
// and a cluster may have lost some.
func list(ctx context.Context, b *bus.Bus) ([]*jetstream.ConsumerInfo, error) {
	return bus.Retry(ctx, func(ctx context.Context) (found []*jetstream.ConsumerInfo, err error) {
		stream, err := b.JetStream.Stream(ctx, events.Stream)
		if err != nil {
			return nil, err
		}
		var ours []string
		names := stream.ConsumerNames(ctx)
		for name := range names.Name() {
			if strings.HasPrefix(name, consumerName("")) {
				ours = append(ours, name)
			}
		}
		for _, name := range ours {
			if consumer, err := stream.Consumer(ctx, name); err == nil {
				found = append(found, consumer.CachedInfo())
			} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
				return nil, err
			}
		}
		return found, names.Err()
	})
}
