package worker

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	// ackWait is how soon a killed worker's message goes to another.
	ackWait = 5 * time.Second
	// maxDeliveries stops a message that kills its worker from doing so for ever.
	maxDeliveries = 25
	outagePause   = time.Second

	subjectKey    = "subject"
	positionKey   = "position"
	deliveriesKey = "deliveries"
)

// Work is a kind of event that the processes of one role share out.
type Work struct {
	// Event is the name of the events to handle.
	Event    string
	Parallel int
	// Handle may see an event more than once.
	Handle func(context.Context, events.Event) error
	// GiveUp is told of an event that Handle keeps failing on, which is then
	// set aside.
	GiveUp func(ctx context.Context, e events.Event, reason string) error
}

// Consumer is the name of a role's durable consumer. No token can have it.
func Consumer(role string) string { return "worker_" + role }

// Consume handles w's events, through a durable consumer. A role has one Work.
func (r *Router) Consume(w Work) error {
	poison, err := middleware.PoisonQueueWithFilter(setAside{r, w}, "set-aside", hopeless)
	if err != nil {
		return err
	}
	retry := middleware.Retry{
		MaxRetries: 3, InitialInterval: 50 * time.Millisecond, MaxInterval: time.Second, Multiplier: 2,
		ShouldRetry: func(p middleware.RetryParams) bool { return hopeless(p.Err) },
	}
	open := func(ctx context.Context, subject string) (source, error) { return r.durable(ctx, subject, w.Parallel) }
	r.add(events.Subject("*", w.Event), w.Parallel, open, func(msg *message.Message) error {
		e, err := logged(msg).Decode()
		if err != nil {
			return err
		}
		if n, _ := strconv.Atoi(msg.Metadata[deliveriesKey]); n > maxDeliveries {
			return errors.New("no worker finished it, however often it was handed out")
		}
		return r.inSpan(telemetry.Continue(msg.Context(), e), msg, w.Event, func(ctx context.Context) error { return w.Handle(ctx, e) })
	}, r.outlasting, poison, retry.Middleware, middleware.Recoverer)
	return nil
}

// outlasting keeps a message in hand through an outage. Handing it back each
// time would use up its deliveries, and a sound draft would be set aside.
func (r *Router) outlasting(handle message.HandlerFunc) message.HandlerFunc {
	return func(msg *message.Message) ([]*message.Message, error) {
		for ctx := msg.Context(); ; msg.SetContext(ctx) {
			_, err := handle(msg)
			if api.CodeOf(err) != api.Unavailable {
				return nil, err
			}
			select {
			case <-r.stopping:
				return nil, err
			case <-time.After(outagePause):
			}
		}
	}
}

// hopeless reports whether err is the message's fault. An outage is not, and
// neither is a format that an upgraded worker will read.
func hopeless(err error) bool {
	return api.CodeOf(err) != api.Unavailable && !errors.Is(err, events.ErrNewerFormat)
}

func (r *Router) durable(ctx context.Context, subject string, parallel int) (source, error) {
	options := []jetstream.PullMessagesOpt{jetstream.PullMaxMessages(parallel), jetstream.WithMessagesErrOnMissingHeartbeat(false)}
	if r.Bus.Clustered() {
		// A request for messages is lost with a leader, and is only made again
		// after two missed heartbeats, by default half a minute.
		options = append(options, jetstream.PullHeartbeat(time.Second))
	}
	messages, err := bus.Ask(ctx, r.Bus, func(ctx context.Context) (jetstream.MessagesContext, error) {
		consumer, err := r.Bus.JetStream.CreateOrUpdateConsumer(ctx, events.Stream, jetstream.ConsumerConfig{
			Durable: Consumer(r.Role), FilterSubject: subject, AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait,
		})
		if err != nil {
			return nil, err
		}
		return consumer.Messages(options...)
	})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, messages.Drain)
	return func(router chan<- *message.Message) error {
		delivery, err := messages.Next()
		if err != nil {
			return err
		}
		meta, err := delivery.Metadata()
		if err != nil {
			return err
		}
		msg := message.NewMessage("", delivery.Data())
		msg.Metadata = message.Metadata{
			subjectKey:    delivery.Subject(),
			positionKey:   strconv.FormatUint(meta.Sequence.Stream, 10),
			deliveriesKey: strconv.FormatUint(meta.NumDelivered, 10),
		}
		router <- msg
		settle(msg, delivery)
		return nil
	}, nil
}

// settle keeps a delivery alive until the router has handled it. A lost ack
// only means a redelivery, so its error is of no use.
func settle(msg *message.Message, delivery jetstream.Msg) {
	for {
		select {
		case <-msg.Acked():
			_ = delivery.Ack()
			return
		case <-msg.Nacked():
			_ = delivery.NakWithDelay(ackWait)
			return
		case <-time.After(ackWait / 3):
			_ = delivery.InProgress()
		}
	}
}

func logged(msg *message.Message) store.Message {
	position, _ := strconv.ParseUint(msg.Metadata[positionKey], 10, 64)
	return store.Message{Position: position, Subject: msg.Metadata[subjectKey], Body: msg.Payload}
}
