package store

import (
	"testing"

	"github.com/nats-io/nats-server/v2/server"
)

func TestPollingDoesNotUseUpTheConsumers(t *testing.T) {
	t.Parallel()
	l := openLogs(t, 1)[0]
	mustAppend(t.Context(), t, l, "notes", draft("one"))
	for i := range server.JSDefaultMaxConsumersPerStream + 1 {
		if err := l.Scan(t.Context(), 0, 1, func(Message) error { return nil }); err != nil {
			t.Fatalf("read %d: %v", i, err)
		}
	}
}
