package notifier

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

var quickPace = retryPolicy{
	initialWait: 2 * time.Millisecond, maxPause: 20 * time.Millisecond, maxDelay: 20 * time.Millisecond, maxAge: time.Hour,
	debounce: 20 * time.Millisecond, burstGap: 300 * time.Millisecond, maxBurstTime: time.Minute,
}

// world is a real log, whose notifiers run in the test's process and in a hurry.
type world struct {
	*app.Gate
	t      testing.TB
	policy retryPolicy
}

func newWorld(t testing.TB) *world {
	b := testenv.Embed(t)
	log := testenv.Must(store.OpenLog(t.Context(), b))(t)
	t.Cleanup(log.Close)
	w := &world{Gate: &app.Gate{Closing: t.Context(), Bus: b, Log: log, Archives: testenv.Must(store.OpenArchives(t.Context(), b))(t)}, t: t, policy: quickPace}
	w.append(events.Server, &events.CeilingConfigured{Ceiling: "CONFIDENTIAL"})
	w.append(events.Server, &events.ScheduleConfigured{Timezone: "UTC", CatchUpSeconds: 3600})
	for _, name := range []string{lifecycle.BuiltInOwner, lifecycle.DefaultAgent} {
		if err := w.IssueBuiltIn(t.Context(), name, name+"'s token"); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func testVariables(name string) string { return map[string]string{"SECRET": hookSecret}[name] }

// open returns a notifier that has its outboxes, and does not run yet.
func (w *world) open(alone bool, entries ...config.Destination) *Notifier {
	n := &Notifier{Bus: w.Bus, Log: w.Log, Archives: w.Archives, PublicURL: "https://skills.example.com", Alone: alone, Destinations: testenv.Must(Resolve(entries, testVariables))(w.t)}
	if err := n.Open(w.t.Context()); err != nil {
		w.t.Fatal(err)
	}
	for _, c := range n.senders {
		c.policy = w.policy
	}
	return n
}

func (w *world) run(n *Notifier) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = n.Run(ctx) })
	w.t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

func (w *world) notify(entries ...config.Destination) { w.run(w.open(false, entries...)) }

func (w *world) append(about string, data events.Data) {
	testenv.Must(w.Log.Append(w.t.Context(), about, func(*lifecycle.State) (events.Data, error) { return data, nil }))(w.t)
}

func digest(version int) string { return fmt.Sprintf("sha256:%064d", version) }

func (w *world) draft(name string, version int) {
	w.append(name, &events.SkillCreated{Digest: digest(version), Author: "agent", Agent: "agent", Manifest: events.Manifest{
		Description: "A skill.", Ceiling: "PUBLIC", Triggers: []events.Trigger{{Cron: "* * * * *"}},
	}})
	w.append(name, &events.SkillScanned{Digest: digest(version), Rules: "first"})
}

func (w *world) approve(name string, version int) {
	w.append(name, &events.SkillApproved{Decision: events.Decision{ID: fmt.Sprint("approve ", version), Digest: digest(version), By: "ada"}})
}

func (w *world) revoke(name string, version int) {
	w.append(name, &events.SkillRevoked{Decision: events.Decision{ID: "revoke", Digest: digest(version), By: "ada"}, Reason: "Enough."})
}

func (w *world) destinations() []api.Destination {
	return testenv.Must(testenv.Must(w.Authenticate(w.t.Context(), "owner's token"))(w.t).Destinations(w.t.Context()))(w.t)
}

// until returns the first destination once it meets the condition.
func (w *world) until(condition func(api.Destination) bool) (d api.Destination) {
	w.t.Helper()
	testenv.Eventually(w.t, "the destination's state", func() bool {
		d = w.destinations()[0]
		return condition(d)
	})
	return d
}

func emptied(d api.Destination) bool { return d.Pending == 0 }
func failing(d api.Destination) bool { return d.Failing }

// logged returns the events of one kind.
func logged[Data events.Data](w *world) (found []Data) {
	var end uint64
	w.Log.View(func(s *lifecycle.State) { end = s.Position() })
	for position := range end {
		if data, ok := testenv.Must(w.Log.Event(w.t.Context(), position+1))(w.t).Data.(Data); ok {
			found = append(found, data)
		}
	}
	return found
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}
