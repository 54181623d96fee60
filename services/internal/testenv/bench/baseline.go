package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
)

// This file is the bare program that skillbus is compared with. It has the same
// NATS, syncing and replicas, and as much in flight. It checks and scans nothing,
// its appends have no condition, and their bodies are encoded beforehand.

type publication struct {
	subject string
	body    []byte
}

func bareMessage(e events.Event) publication {
	return publication{"bare." + e.Subject + "." + e.Data.Name(), must(json.Marshal(e))}
}

func (r *testServer) bareStream(b *bus.Bus) (replicas int) {
	stream := must(b.Stream(r.ctx, jetstream.StreamConfig{Name: "BARE", Subjects: []string{"bare.>"}}))
	return stream.CachedInfo().Config.Replicas
}

// bareDrafts stores one object and appends two events for each archive.
func (r *testServer) bareDrafts(archives [][]byte, created, scanned []publication) time.Duration {
	b := r.connect()
	defer b.Close()
	objects := must(b.JetStream.CreateObjectStore(r.ctx, jetstream.ObjectStoreConfig{Bucket: "bare", Replicas: r.bareStream(b)}))
	return timed(func() {
		inParallel(len(archives), draftsInFlight, func(i int) error {
			_, put := objects.Put(r.ctx, jetstream.ObjectMeta{Name: created[i].subject}, bytes.NewReader(archives[i]))
			_, first := b.JetStream.Publish(r.ctx, created[i].subject, created[i].body)
			_, second := b.JetStream.Publish(r.ctx, scanned[i].subject, scanned[i].body)
			return errors.Join(put, first, second)
		})
	})
}

func (r *testServer) bareAppends(messages []publication) time.Duration {
	b := r.connect()
	defer b.Close()
	r.bareStream(b)
	out := asyncPublisher{js: b.JetStream}
	return timed(func() {
		for _, m := range messages {
			out.publish(m.subject, m.body)
		}
		out.flush(0)
	})
}

// bareReplay connects, or starts the embedded NATS, and decodes each event of
// the log.
func (r *testServer) bareReplay() time.Duration {
	began := time.Now()
	b := r.connect()
	defer b.Close()
	log := must(b.JetStream.Stream(r.ctx, events.Stream))
	messages := must(must(log.OrderedConsumer(r.ctx, jetstream.OrderedConsumerConfig{})).Messages())
	defer messages.Stop()
	for range log.CachedInfo().State.Msgs {
		msg := must(messages.Next(jetstream.NextMaxWait(time.Minute)))
		_, name := events.SplitSubject(msg.Subject())
		must(events.DecodeAs(name, msg.Data()))
	}
	return time.Since(began)
}
