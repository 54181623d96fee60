package pages_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gofrs/flock"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestAlertsShowOnThePages(t *testing.T) {
	t.Parallel()
	var recovered atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !recovered.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	defer receiver.Close()
	s := testenv.Serve(t, testenv.Options{Config: "notify: [{type: slack, url: '" + receiver.URL + "'}]"})
	owner := newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	shows := func(path, text string) bool { return strings.Contains(owner.send(path, nil).body, text) }
	s.Activate("gappy", "Its log will lose an event.")
	testenv.Must(s.Owner().Share(t.Context(), "gappy", true))(t)
	testenv.Must(s.Owner().Share(t.Context(), "gappy", false))(t)
	s.Activate("undead", "Its revocation will be lost.")
	s.Revoke("undead")
	s.Activate("rotten", "Its archive will lose a bit.")
	s.Submit(s.Agent(), testenv.Skill("morning", "triggers: [{cron: '25 7 * * *'}]", "One."))
	s.Approve("morning")
	testenv.Eventually(t, "the dead destination to show", func() bool { return shows("/", "are failing") })
	recovered.Store(true)
	testenv.Eventually(t, "its recovery to show", func() bool { return !shows("/", "skillbus notify test") })

	lost := append(s.Events("SkillShared"), s.Events("SkillRevoked")...)
	s.Stop()
	s.Tamper(func(b *bus.Bus) {
		for _, e := range lost {
			if err := testenv.Must(b.JetStream.Stream(t.Context(), events.Stream))(t).DeleteMsg(t.Context(), e.Position); err != nil {
				t.Fatal(err)
			}
		}
	})
	s.EditBlock(store.ArchivesStream, "Its archive will", testenv.FlipBit)
	s.Start()
	for _, want := range [][2]string{
		{"/", "The log is damaged for 1 skill"}, {"/schedule", "The gate is on hold"},
		{"/schedule", "No trigger fires while"}, {"/schedule", `id="skill-morning"`}, {"/schedule", ", held</time>"},
		{"/skills/gappy", "Held back from agents"}, {"/skills/gappy", "Approve version 1"},
		{"/skills/rotten", "missing or damaged"}, {"/skills/rotten", "Revoke version 1"},
	} {
		if !shows(want[0], want[1]) {
			t.Errorf("%s lacks %q", want[0], want[1])
		}
	}
	if owner.send("/resume", url.Values{"key": {owner.key}}); shows("/schedule", "on hold") || shows("/schedule", ", held</time>") {
		t.Error("the gate is still held")
	}
}

// Another process's hold on the folder's lock is what stops sync here.
func TestAStuckSyncShowsEverywhereUntilItMovesAgain(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	installed := func() bool {
		_, err := os.Stat(filepath.Join(home, "skills", "chore"))
		return err == nil
	}
	// The limit must exceed the 5 s between an idle sync's heartbeats.
	s := testenv.Serve(t, testenv.Options{Args: []string{"--install", filepath.Join(home, "skills")}, Env: []string{"SKILLBUS_TEST_SYNC_STUCK_AFTER=8s"}})
	owner := newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	s.Activate("chore", "Do the chore.")
	testenv.Eventually(t, "the skill to arrive", installed)
	lock := flock.New(filepath.Join(home, ".skills.skillbus", "lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()

	s.Revoke("chore")
	testenv.Eventually(t, "the pages to say so", func() bool {
		return strings.Contains(owner.send("/skills/chore", nil).body, "The sync has been stuck since")
	})
	s.Wants(1, []string{"status"}, "has been stuck since")
	if probe := owner.send("/healthz", nil); !strings.Contains(probe.body, "sync is stuck") {
		t.Errorf("/healthz says %q", probe.body)
	}
	if !strings.Contains(s.Output(), "a part is stuck") {
		t.Error("nothing was logged")
	}

	lock.Close()
	testenv.Eventually(t, "the revocation to arrive", func() bool { return !installed() })
	s.Wants(0, []string{"status"})

	testenv.Must(s.Owner().RevokeToken(t.Context(), "agent"))(t)
	testenv.Eventually(t, "the pages to say that sync has lost its token", func() bool {
		return strings.Contains(owner.send("/frame", nil).body, "--install waits")
	})
}
