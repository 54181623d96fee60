package store_test

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestARevokedSubscribersConsumerGoesAfterADay(t *testing.T) {
	t.Parallel()
	s := open(t, testenv.Embed(t))
	issue := func(name string) {
		testenv.Must(s.log.AppendCredential(t.Context(), app.HashSecret(app.NewToken()), func(*lifecycle.State) (events.Data, error) {
			return &events.TokenCreated{Token: name, Role: "subscriber", Ceiling: "PUBLIC"}, nil
		}))(t)
	}
	names := []string{"kept", "revoked", "rotated"}
	for _, name := range names {
		issue(name)
		testenv.Must(s.stream().CreateConsumer(t.Context(), jetstream.ConsumerConfig{Durable: name}))(t)
	}
	s.add(events.Server, &events.TokenRevoked{Token: "rotated"})
	s.add(events.Server, &events.TokenRevoked{Token: "revoked"})
	issue("rotated")
	for _, after := range []time.Duration{time.Hour, 2 * day, 3 * day} {
		s.round(after)
		for _, name := range names {
			_, err := s.stream().Consumer(t.Context(), name)
			if gone := name == "revoked" && after > day; gone != (err != nil) {
				t.Errorf("after %v, the consumer of %s: %v", after, name, err)
			}
		}
	}
}
