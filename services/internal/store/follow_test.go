package store

import (
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
)

// NATS allows a stream 1,000 consumers, and keeps an unused one for half a minute.
func TestAScanLeavesNoConsumer(t *testing.T) {
	t.Parallel()
	l := openLogs(t, 1)[0]
	mustAppend(t.Context(), t, l, "notes", draft("one"))
	deleted, err := l.bus.Conn.SubscribeSync(jetstream.DefaultAPIPrefix + "CONSUMER.DELETE." + events.Stream + ".*")
	if err != nil {
		t.Fatal(err)
	}
	if err := l.Scan(t.Context(), 0, 1, func(Message) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := deleted.NextMsg(time.Minute); err != nil {
		t.Errorf("its consumer was not deleted: %v", err)
	}
}
