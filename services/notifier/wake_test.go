package notifier

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/config"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func fish(r *receiver) config.Destination {
	return config.Destination{Type: "triggerfish", URL: r.url(), SecretEnv: "SECRET", Agent: "agent"}
}

// fire gives the default agent an approved skill whose trigger has just fired.
func (w *world) fire(name string) {
	w.draft(name, 1)
	w.approve(name, 1)
	w.append(name, &events.TriggerFired{Digest: digest(1), Agent: "agent", Cron: "* * * * *", ScheduledFor: time.Now()})
}

func (w *world) outcomes() (all []events.Outcome) {
	testenv.Eventually(w.t, "a run to finish", func() bool { return len(logged[*events.RunFinished](w)) > 0 })
	w.until(emptied)
	for _, finished := range logged[*events.RunFinished](w) {
		all = append(all, finished.Outcome)
	}
	return all
}

func (w *world) quietNow() {
	now := time.Now().UTC()
	hours := now.Add(-time.Hour).Format("15:04") + "-" + now.Add(time.Hour).Format("15:04")
	w.append(events.Server, &events.ScheduleConfigured{Timezone: "UTC", QuietHours: hours, CatchUpSeconds: 3600})
}

func TestWakeIsSignedAndClaimedOnceAfterAnOutage(t *testing.T) {
	t.Parallel()
	w, r := newWorld(t), downReceiver(t)
	w.notify(fish(r))
	w.notify(fish(r))
	w.fire("notes")
	w.until(failing)
	same(t, len(logged[*events.RunStarted](w)), 0)
	r.answers(always(503)).start().await(503, 2)
	r.answers(nil)
	same(t, w.outcomes(), []events.Outcome{events.Succeeded})
	same(t, len(r.requests(200)), 1)

	got := r.requests(200)[0]
	timestamp := got.Header.Get("X-Timestamp")
	mac := hmac.New(sha256.New, []byte(hookSecret))
	mac.Write([]byte(timestamp + "." + string(got.body)))
	same(t, got.Header.Get("X-Signature"), "sha256="+hex.EncodeToString(mac.Sum(nil)))
	if age := got.at.Sub(time.UnixMilli(testenv.Must(strconv.ParseInt(timestamp, 10, 64))(t))); age < 0 || age > 5*time.Minute {
		t.Errorf("Triggerfish would refuse a request that is %v old", age)
	}
	body := decode[triggerfishBody](got)
	same(t, []string{body.Event, body.Data.Skill, body.Data.Run}, []string{"skillbus.trigger", "notes", logged[*events.RunStarted](w)[0].Run})
}

func TestStaleTriggerWakesNobody(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*world){
		"revoked":    func(w *world) { w.revoke("stale", 1) },
		"replaced":   func(w *world) { w.draft("stale", 2); w.approve("stale", 2) },
		"reassigned": func(w *world) { w.append("stale", &events.SkillAssigned{Agent: "other", By: "ada"}) },
		"quiet":      (*world).quietNow,
	} {
		t.Run(name+" before the claim", func(t *testing.T) {
			t.Parallel()
			w, r := newWorld(t), newReceiver(t)
			n := w.open(true, fish(r))
			w.fire("stale")
			spoil(w)
			w.draft("asked", 1)
			w.approve("asked", 1)
			w.append("asked", &events.TriggerFired{Digest: digest(1), Agent: "agent", By: "ada", ScheduledFor: time.Now()})
			w.run(n)
			same(t, decode[triggerfishBody](r.await(200, 1)[0]).Data.Skill, "asked")
		})
		t.Run(name+" after it", func(t *testing.T) {
			t.Parallel()
			w, r := newWorld(t), newReceiver(t).answers(always(503))
			w.notify(fish(r))
			w.fire("stale")
			r.await(503, 1)
			spoil(w)
			same(t, w.outcomes(), []events.Outcome{events.Stopped})
		})
	}
}

func TestLateOrForeignTriggerWakesNobody(t *testing.T) {
	t.Parallel()
	w, r, foreign := newWorld(t), newReceiver(t), newReceiver(t)
	w.append(events.Server, &events.TokenCreated{Token: "other", Role: "agent", Ceiling: "PUBLIC"})
	w.append(events.Server, &events.ScheduleConfigured{Timezone: "UTC"})
	other := fish(foreign)
	other.Name, other.Agent = "a", "other"
	w.notify(other)
	n := w.open(false, fish(r))
	w.fire("late")
	w.until(emptied)
	same(t, len(foreign.requests(200)), 0)

	<-time.After(5 * time.Second) // Until then, a trigger is fresh even with no catch-up window.
	w.run(n)
	w.fire("prompt")
	same(t, decode[triggerfishBody](r.await(200, 1)[0]).Data.Skill, "prompt")
}

func TestWakeThatFailsIsNotRepeated(t *testing.T) {
	t.Parallel()
	for status, want := range map[int]events.Outcome{http.StatusUnauthorized: events.Failed, http.StatusGatewayTimeout: events.Interrupted} {
		w, r := newWorld(t), newReceiver(t).answers(always(status))
		w.notify(fish(r))
		w.fire("notes")
		same(t, w.outcomes(), []events.Outcome{want})
		same(t, len(r.requests(status)), 1)
		w.until(failing)
	}
}

// sessions is a Triggerfish, which answers a wake once its session is told to end.
func sessions(t *testing.T) (d config.Destination, woken chan string, end chan struct{}) {
	woken, end = make(chan string, 10), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		woken <- decode[triggerfishBody](request{body: testenv.Must(io.ReadAll(r.Body))(t)}).Data.Skill
		select {
		case <-end:
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return config.Destination{Type: "triggerfish", URL: server.URL, SecretEnv: "SECRET", Agent: "agent"}, woken, end
}

func TestALongSessionHoldsUpNoOtherWake(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	destination, woken, end := sessions(t)
	w.notify(destination)
	w.fire("long")
	same(t, <-woken, "long")
	w.fire("next")
	same(t, <-woken, "next")
	same(t, len(logged[*events.RunFinished](w)), 0)

	close(end)
	testenv.Eventually(t, "both runs to finish", func() bool { return len(logged[*events.RunFinished](w)) == 2 })
	same(t, w.outcomes(), []events.Outcome{events.Succeeded, events.Succeeded})
}

func TestStoppingDoesNotWaitForASession(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	destination, woken, _ := sessions(t)
	n := w.open(true, destination)
	w.fire("long")
	ctx, stop := context.WithCancel(t.Context())
	go func() { <-woken; stop() }()
	same(t, n.Run(ctx), nil)
	same(t, w.outcomes(), []events.Outcome{events.Interrupted})
}
