package bus_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// Killing a process leaves its writes in the page cache, so no fault that a test
// can inject shows whether they would outlast a power loss. This asks the
// running servers how they store, and how each stream's files are written.
func TestEveryWriteIsSynced(t *testing.T) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) {
		t.Parallel()
		checkSynced(t, testenv.Embed(t), 1)
	})
	t.Run("shipped cluster", func(t *testing.T) {
		t.Parallel()
		c := testenv.StartCluster(t, testenv.ClusterOptions{Workers: []string{}})
		checkSynced(t, mustConnect(t, bus.Remote{URLs: c.NATSURL, Seed: c.Keys.Seed}), len(c.Nodes))
	})
}

func checkSynced(t *testing.T, b *bus.Bus, nodes int) {
	answers := testenv.Must(b.Conn.SubscribeSync(b.Conn.NewInbox()))(t)
	if err := b.Conn.PublishRequest("skillbus.system.storage", answers.Subject, nil); err != nil {
		t.Fatal(err)
	}
	for range nodes {
		var node server.ServerAPIJszResponse
		if err := json.Unmarshal(testenv.Must(answers.NextMsg(time.Minute))(t).Data, &node); err != nil {
			t.Fatal(err)
		}
		if !node.Data.Config.SyncAlways {
			t.Errorf("%s syncs every %v", node.Server.Name, node.Data.Config.SyncInterval)
		}
	}

	testenv.Must(store.OpenArchives(t.Context(), b))(t)
	testenv.Must(store.OpenLog(t.Context(), b))(t).Close()
	for _, name := range []string{events.Stream, store.ArchivesStream, store.WatermarkStream} {
		// A stream can opt out of the server's setting.
		config := testenv.Must(b.JetStream.Stream(t.Context(), name))(t).CachedInfo().Config
		if config.Storage != jetstream.FileStorage || config.PersistMode != jetstream.DefaultPersistMode || config.Replicas != nodes {
			t.Errorf("%s has %v storage, persist mode %v and %d replicas", name, config.Storage, config.PersistMode, config.Replicas)
		}
	}
}
