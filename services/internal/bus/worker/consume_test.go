package worker_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// consume handles drafts one at a time, and reports those given up on.
func consume(b *testenv.Harness, handle func(name string) error) (givenUp chan string, stop func()) {
	givenUp = make(chan string, 10)
	return givenUp, b.Start("reader", func(r *worker.Router) error {
		return r.Consume(worker.Work{
			Event: "SkillCreated", Parallel: 1,
			Handle: func(_ context.Context, e events.Event) error { return handle(e.Subject) },
			GiveUp: func(_ context.Context, e events.Event, _ string) error { givenUp <- e.Subject; return nil },
		})
	})
}

func TestHopelessMessagesAreSetAsideAndBlockNothing(t *testing.T) {
	t.Parallel()
	b := testenv.NewHarness(t)
	garbage := testenv.Must(b.Bus.JetStream.Publish(t.Context(), events.Subject("garbage", "SkillCreated"), []byte("{")))
	for _, name := range []string{"fails", "panics", "stumbles", "fine"} {
		b.Append(name, &events.SkillCreated{})
	}
	var stumble sync.Once
	handled := make(chan string, 10)
	givenUp, _ := consume(b, func(name string) (err error) {
		switch name {
		case "fails":
			return errors.New("no good")
		case "panics":
			panic("worse")
		case "stumbles":
			stumble.Do(func() { err = errors.New("not this time") })
		}
		if err == nil {
			handled <- name
		}
		return err
	})
	b.Settle()

	if got := taken(handled); !slices.Equal(got, []string{"stumbles", "fine"}) {
		t.Errorf("handled %v", got)
	}
	if got := taken(givenUp); !slices.Equal(got, []string{"fails", "panics"}) {
		t.Errorf("gave up on %v", got)
	}
	aside := testenv.Logged[*events.MessageSetAside](b)
	if len(aside) != 3 {
		t.Fatalf("%d messages were set aside, want 3", len(aside))
	}
	for i, ending := range []string{"unexpected end of JSON input", "no good", `panic occurred: "worse"`} {
		if got := *aside[i]; got.Worker != "reader" || got.Position != garbage.Sequence+uint64(i) || !strings.HasSuffix(got.Reason, ending) {
			t.Errorf("set aside %+v, want a reason that ends in %s", got, ending)
		}
	}
}

func TestOutageUsesUpNoDelivery(t *testing.T) {
	t.Parallel()
	b := testenv.NewHarness(t)
	b.Append("patient", &events.SkillCreated{})
	var tries atomic.Int32
	consume(b, func(string) error {
		if tries.Add(1) == 1 {
			return api.Refuse(api.Unavailable, "the disk is full")
		}
		return nil
	})
	b.Settle()
	if aside := testenv.Logged[*events.MessageSetAside](b); tries.Load() != 2 || len(aside) != 0 {
		t.Errorf("%d tries and %d set aside, want 2 and none", tries.Load(), len(aside))
	}
	consumer := testenv.Must(b.Bus.JetStream.Consumer(t.Context(), events.Stream, worker.Consumer("reader")))
	if n := consumer.CachedInfo().Delivered.Consumer; n != 1 {
		t.Errorf("%d deliveries, want 1", n)
	}
}

func TestNewerFormatIsLeftForAnUpgradedWorker(t *testing.T) {
	t.Parallel()
	b := testenv.NewHarness(t)
	b.Append("first", &events.SkillCreated{})
	newer := testenv.Must(b.Bus.JetStream.Publish(t.Context(), events.Subject("newer", "SkillCreated"), []byte(`{"schemaversion": 99}`)))
	_, stop := consume(b, func(string) error { return nil })
	consumer := testenv.Must(b.Bus.JetStream.Consumer(t.Context(), events.Stream, worker.Consumer("reader")))
	testenv.Eventually(t, "the delivery", func() bool {
		return testenv.Must(consumer.Info(t.Context())).Delivered.Stream == newer.Sequence
	})
	stop()
	if end := testenv.Must(b.Bus.JetStream.Stream(t.Context(), events.Stream)).CachedInfo().State.LastSeq; end != newer.Sequence {
		t.Errorf("the log grew from %d to %d", newer.Sequence, end)
	}
	if floor := testenv.Must(consumer.Info(t.Context())).AckFloor.Stream; floor >= newer.Sequence {
		t.Error("the message was acknowledged")
	}
}

func taken(from chan string) (all []string) {
	for len(from) > 0 {
		all = append(all, <-from)
	}
	return all
}
