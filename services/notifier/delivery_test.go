package notifier

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func to(kind string, r *receiver, chosen ...string) config.Destination {
	return config.Destination{Type: kind, URL: r.url(), Events: chosen}
}

func TestWhatIsSentByDefault(t *testing.T) {
	t.Parallel()
	w, program, person := newWorld(t), newReceiver(t), newReceiver(t)
	w.draft("before", 1)
	n := w.open(true, to("webhook", program), to("ntfy", person))
	w.draft("notes", 1)
	w.approve("notes", 1)
	w.append("notes", &events.SkillShared{By: "ada"})
	w.append("notes", &events.SkillScanned{Digest: digest(1), Rescan: true})
	w.append("notes", &events.SkillScanned{Digest: digest(1), Rescan: true, NewWarnings: []string{"a"}})
	w.append("notes", &events.RunFinished{Digest: digest(1), Outcome: events.Succeeded})
	w.append("notes", &events.RunFinished{Digest: digest(1), Outcome: events.Unclaimed})
	w.run(n)

	notices := []string{"notes was approved by ada", "A rescan of notes found 1 new warning", "A run of notes was picked up by nobody"}
	same(t, titles(program.await(200, 4)), append([]string{"notes was scanned, with no warnings"}, notices...))
	for i, got := range person.await(200, 3) {
		same(t, got.Header.Get("Title"), notices[i])
	}
}

func TestOutageKeepsOrderAndDelaysNoOther(t *testing.T) {
	t.Parallel()
	w, dead, live := newWorld(t), downReceiver(t), newReceiver(t)
	w.policy.maxAge = 0
	n := w.open(true, config.Destination{Name: "a", Type: "webhook", URL: dead.url()}, to("webhook", live))
	reader := sdkmetric.NewManualReader()
	n.senders[0].failures = testenv.Must(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)).Meter("test").Int64Counter("failures"))(t)
	w.run(n)
	for _, name := range []string{"one", "two", "three"} {
		w.draft(name, 1)
	}
	want := titles(live.await(200, 3))
	d := w.until(failing)
	same(t, d, api.Destination{Name: "a", Type: "webhook", Pending: 3, Failing: true, LastError: "the connection was refused; check that the receiver is running", Since: d.Since})
	testenv.Eventually(t, "many failures to be counted", func() bool {
		var counted metricdata.ResourceMetrics
		same(t, reader.Collect(t.Context(), &counted), nil)
		return counted.ScopeMetrics[0].Metrics[0].Data.(metricdata.Sum[int64]).DataPoints[0].Value > 2*minAttempts
	})

	same(t, titles(dead.start().await(200, 3)), want)
	if after := w.until(emptied); after.Failing || !after.Since.After(d.Since) {
		t.Errorf("after the outage: %+v", after)
	}
}

func TestRetryAfterHoldsEveryNotifier(t *testing.T) {
	t.Parallel()
	w, r := newWorld(t), newReceiver(t)
	r.answers(func(header http.Header, _ request) int {
		r.answer = nil
		header.Set("Retry-After", "1")
		return http.StatusTooManyRequests
	})
	w.notify(to("webhook", r))
	w.notify(to("webhook", r))
	w.draft("one", 1)
	refused := r.await(429, 1)[0]
	w.until(failing)
	w.draft("two", 1)
	if gap := r.await(200, 2)[0].at.Sub(refused.at); gap < time.Second {
		t.Errorf("sent again after %v", gap)
	}
}

func TestRefusedMessageStepsAsideAndIsRecorded(t *testing.T) {
	t.Parallel()
	for _, status := range []int{400, 403, 500} {
		w := newWorld(t)
		w.policy.maxAge = 0
		r := newReceiver(t).answers(func(_ http.Header, got request) int {
			if decode[hook](got).Subject == "poison" {
				return status
			}
			return 200
		})
		n := w.open(true, to("webhook", r))
		w.draft("poison", 1)
		w.draft("fine", 1)
		w.run(n)
		w.until(func(d api.Destination) bool { return d.SetAside == 1 && d.Pending == 0 })
		same(t, titles(r.await(200, 1)), []string{"fine waits for approval, with no warnings"})
		aside := logged[*events.MessageSetAside](w)
		same(t, len(aside), 1)
		same(t, testenv.Must(w.Log.Event(t.Context(), aside[0].Position))(t).Subject, "poison")
	}
}

func TestRefusedMessageOutlastsAWrongSecret(t *testing.T) {
	t.Parallel()
	w, r := newWorld(t), newReceiver(t).answers(always(400))
	w.notify(to("webhook", r))
	w.draft("one", 1)
	w.draft("two", 1)
	r.await(400, 3*minAttempts)
	r.answers(nil).await(200, 2)
	same(t, w.until(emptied).SetAside, 0)
}

func TestNotifiersShareTheWork(t *testing.T) {
	t.Parallel()
	w, r := newWorld(t), newReceiver(t)
	w.notify(to("webhook", r))
	w.notify(to("webhook", r))
	for i := range 50 {
		w.draft(fmt.Sprint("skill-", i), 1)
	}
	w.until(emptied)
	got := titles(r.requests(200))
	same(t, len(got), 50)
	slices.Sort(got)
	same(t, len(slices.Compact(got)), 50)
}

func TestBurstBecomesOneSummary(t *testing.T) {
	t.Parallel()
	w, chat, program := newWorld(t), newReceiver(t), newReceiver(t)
	w.policy.debounce, w.policy.burstGap = 6*time.Second, 6*time.Second
	n := w.open(true, to("ntfy", chat), to("webhook", program))
	for i := range 600 {
		w.draft(fmt.Sprint("skill-", i), 1)
	}
	w.run(n)
	w.until(emptied)
	same(t, len(program.await(200, 600)), 600)
	got := chat.requests(200)
	same(t, len(got), 1)
	same(t, got[0].Header.Get("Title"), "600 drafts wait for approval")
	same(t, string(got[0].body), "Waiting, with no warnings (600): skill-0, skill-1, skill-2, skill-3, skill-4, skill-5 and 594 more")
}

func TestADraftDecidedDuringItsBurstIsNotSaidToWait(t *testing.T) {
	t.Parallel()
	w, chat := newWorld(t), newReceiver(t)
	w.policy.debounce, w.policy.burstGap = 6*time.Second, 6*time.Second
	w.run(w.open(true, to("ntfy", chat)))
	w.draft("quick", 1)
	time.Sleep(200 * time.Millisecond) // The sender takes it, while it still waits.
	w.approve("quick", 1)
	if title := chat.await(200, 1)[0].Header.Get("Title"); !strings.Contains(title, "was approved") {
		t.Errorf("the first message is %q", title)
	}
}

func TestEditingTheList(t *testing.T) {
	t.Parallel()
	w, kept, removed, added := newWorld(t), newReceiver(t), newReceiver(t), newReceiver(t)
	w.open(true, to("webhook", removed), to("webhook", kept))
	w.draft("old", 1)
	w.run(w.open(true, to("webhook", kept, "SkillScanned", "SkillShared"), to("webhook", added)))
	w.append("old", &events.SkillShared{By: "ada"})
	w.draft("new", 1)
	same(t, titles(kept.await(200, 3)), []string{"old waits for approval, with no warnings", "old was shared by ada", "new waits for approval, with no warnings"})
	same(t, titles(added.await(200, 1)), []string{"new waits for approval, with no warnings"})
	if left := fmt.Sprint(w.destinations()); strings.Contains(left, removed.address) {
		t.Errorf("the removed destination lingers: %s", left)
	}
}

func TestSweepSparesAnotherNotifiersDestination(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.notify(config.Destination{Name: "in use", Type: "webhook", URL: newReceiver(t).url()})
	w.open(false, config.Destination{Name: "removed", Type: "webhook", URL: newReceiver(t).url()})
	n := w.open(false)
	testenv.Eventually(t, "the other notifier to read", func() bool {
		return testenv.Must(w.Bus.JetStream.Consumer(t.Context(), events.Stream, "worker_notifier_"+config.Destination{Name: "in use", Type: "webhook"}.ID()))(t).CachedInfo().NumWaiting > 0
	})
	same(t, n.sweeper.Sweep(t.Context(), time.Now()), nil)
	same(t, len(w.destinations()), 2)
	same(t, n.sweeper.Sweep(t.Context(), time.Now().Add(sweepGrace)), nil)
	same(t, len(w.destinations()), 1)
	same(t, w.destinations()[0].Name, "in use")
}

func TestOnlyOwnersSeeDestinations(t *testing.T) {
	t.Parallel()
	_, err := testenv.Must(newWorld(t).Authenticate(t.Context(), "agent's token"))(t).Destinations(t.Context())
	same(t, api.CodeOf(err), api.Forbidden)
}

func BenchmarkWebhookBacklog(b *testing.B) {
	w, r := newWorld(b), newReceiver(b)
	n := w.open(true, config.Destination{Type: "webhook", URL: r.url(), SecretEnv: "SECRET"})
	for i := range b.N {
		w.draft(fmt.Sprint("skill-", i), 1)
	}
	b.ResetTimer()
	w.run(n)
	r.await(200, b.N)
	b.StopTimer()
}

func TestAnOutboxSendsNothingOfAnErasedVersion(t *testing.T) {
	t.Parallel()
	w, r := newWorld(t), newReceiver(t)
	n := w.open(true, to("webhook", r))
	w.draft("leak", 1)
	w.append("leak", &events.SkillErased{Digest: digest(1), By: "ada", Reason: "A leak."})
	w.draft("fine", 1)
	w.run(n)
	w.until(emptied)
	same(t, titles(r.await(200, 1)), []string{"fine waits for approval, with no warnings"})
}
