package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
)

const (
	// outboxAckWait is how soon a killed notifier's events go to another.
	outboxAckWait = 5 * time.Second
	// outboxInactiveThreshold is when NATS itself removes an outbox that no notifier reads.
	outboxInactiveThreshold = 30 * 24 * time.Hour
)

// OutboxSpec describes an outbox.
type OutboxSpec struct {
	// ID is made of letters and digits.
	ID, Name, Type string
	// Events are the names of the events that it collects.
	Events []string
	// AboutServer names the kinds of event that are about no skill.
	AboutServer []string
}

// Outbox is a durable consumer of the log that processes share. A role may have
// any number, each with its own events, position and back-off.
type Outbox struct {
	OutboxSpec
	bus      *bus.Bus
	consumer jetstream.Consumer
}

// OpenOutbox opens an outbox, which starts at the end of the log if it is new. It ends
// any back-off, since a restart is how a faulty configuration gets fixed.
func OpenOutbox(ctx context.Context, b *bus.Bus, spec OutboxSpec) (*Outbox, error) {
	o := &Outbox{OutboxSpec: spec, bus: b}
	consumer, err := o.upsert(ctx, func(*api.Destination) bool { return true })
	if err != nil {
		return nil, err
	}
	o.consumer = consumer
	return o, o.Pause(ctx, 0)
}

// Pause stops the outbox's deliveries, to any process, for a while.
func (o *Outbox) Pause(ctx context.Context, d time.Duration) error {
	_, err := bus.Retry(ctx, func(ctx context.Context) (*jetstream.ConsumerPauseResponse, error) {
		return o.bus.JetStream.PauseConsumer(ctx, events.Stream, consumerName(o.ID), time.Now().Add(d))
	})
	return err
}

// Report records why an attempt failed, or "" if it did not, and how many events
// it set aside. It returns whether the health has changed.
func (o *Outbox) Report(ctx context.Context, failure string, setAside int) (changed bool, err error) {
	_, err = o.upsert(ctx, func(d *api.Destination) bool {
		before := *d
		d.SetAside += setAside
		d.Failing, d.LastError = failure != "", failure
		if d.Failing != before.Failing {
			d.Since = time.Now().UTC()
		}
		changed = *d != before
		return changed
	})
	return changed, err
}

// upsert writes the consumer if it is missing, or if edit says so.
func (o *Outbox) upsert(ctx context.Context, edit func(*api.Destination) bool) (jetstream.Consumer, error) {
	return bus.Retry(ctx, func(ctx context.Context) (jetstream.Consumer, error) {
		health := api.Destination{Since: time.Now().UTC()}
		consumer, err := o.bus.JetStream.Consumer(ctx, events.Stream, consumerName(o.ID))
		if err == nil {
			health = describe(consumer.CachedInfo())
		} else if !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return nil, err
		}
		if !edit(&health) && err == nil {
			return consumer, nil
		}
		health.Name, health.Type, health.Pending = o.Name, o.Type, 0
		metadata, err := json.Marshal(health)
		if err != nil {
			return nil, err
		}
		config := jetstream.ConsumerConfig{
			Durable: consumerName(o.ID), Metadata: map[string]string{healthKey: string(metadata)},
			DeliverPolicy: jetstream.DeliverNewPolicy, AckPolicy: jetstream.AckExplicitPolicy,
			AckWait: outboxAckWait, MaxAckPending: -1, InactiveThreshold: outboxInactiveThreshold,
		}
		for _, name := range o.Events {
			about := "*"
			if slices.Contains(o.AboutServer, name) {
				about = events.Server
			}
			config.FilterSubjects = append(config.FilterSubjects, events.Subject(about, name))
		}
		return o.bus.JetStream.CreateOrUpdateConsumer(ctx, events.Stream, config)
	})
}

// Recreate makes the outbox anew if it has been removed.
func (o *Outbox) Recreate(ctx context.Context) error {
	_, err := o.upsert(ctx, func(*api.Destination) bool { return false })
	return err
}

// healthKey is where a consumer's metadata holds its api.Destination.
const healthKey = "skillbus.destination"

func consumerName(id string) string { return Consumer("notifier_" + id) }

// Destinations describes every destination that has an outbox, in order of name.
func Destinations(ctx context.Context, b *bus.Bus) ([]api.Destination, error) {
	consumers, err := listOutboxes(ctx, b)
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

func listOutboxes(ctx context.Context, b *bus.Bus) ([]*jetstream.ConsumerInfo, error) {
	return bus.Retry(ctx, func(ctx context.Context) ([]*jetstream.ConsumerInfo, error) {
		return listConsumers(ctx, b, func(name string) bool { return strings.HasPrefix(name, consumerName("")) })
	})
}
