package lifecycle_test

import (
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func TestAClaimedWakeStillGoesStale(t *testing.T) {
	claim := api.Claim{Runner: "notifier", Seconds: 3600}
	for name, c := range map[string]struct {
		change func(*memoryLog) error
		stale  bool
	}{
		"nothing changes":   {func(*memoryLog) error { return nil }, false},
		"quiet hours begin": {func(l *memoryLog) error { l.now = l.now.Add(2 * time.Minute); return nil }, true},
		"a newer version":   {func(l *memoryLog) error { return l.activate(draftOf("job", "two", skill.Public)) }, true},
	} {
		l := newMemoryLog()
		if err := l.activate(draftOf("job", "one", skill.Public, "59 21 * * *")); err != nil {
			t.Fatal(err)
		}
		l.now = l.now.Add(9*time.Hour + 59*time.Minute)
		if data, err := l.on("job")(l.Fire("job", l.now)); data == nil {
			t.Fatalf("nothing fired: %v", err)
		}
		wake := lifecycle.Wake{Event: l.records[len(l.records)-1].Event, Agent: highAgent.Name}
		if ready, later := l.CanWake(wake, l.now.Add(13*time.Hour)); ready || later {
			t.Error("a trigger past the catch-up window still wakes")
		}
		if data, err := l.on("job")(l.ClaimWake(wake, claim, l.now)); data == nil {
			t.Fatalf("a fresh trigger was not claimed: %v", err)
		}
		if err := c.change(l); err != nil {
			t.Fatal(err)
		}
		if _, err := l.ClaimWake(wake, claim, l.now); (err != nil && strings.Contains(err.Error(), "stale")) != c.stale {
			t.Errorf("%s: the next attempt got %v", name, err)
		}
	}
}
