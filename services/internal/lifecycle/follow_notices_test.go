package lifecycle_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// wantStall lets time pass, and wants that event from the rule, and then no other.
func (u upstream) wantStall(name string, wait time.Duration, want events.Data) {
	u.t.Helper()
	u.now = u.now.Add(wait)
	for _, want := range []events.Data{want, nil} {
		got := testenv.Must(u.on(events.Server)(u.Stall(name, u.now)))(u.t)
		if diff := cmp.Diff(want, got); diff != "" {
			u.t.Fatalf("(-want +got):\n%s", diff)
		}
	}
}

func TestEachLongFailureOfASourceIsToldOnce(t *testing.T) {
	u := newUpstream(t)
	for range 2 {
		u.add(events.Server, &events.SourceFailed{Scope: "up", Error: "down"})
		u.wantStall(events.Server, 59*time.Minute, nil)
		u.wantStall(events.Server, time.Minute, &events.SourceStalled{Scope: "up", Error: "down"})
		u.wantStall(events.Server, month, nil)
		u.add(events.Server, &events.SourcePulled{Scope: "up", Commit: "c"})
	}
	u.add(events.Server, &events.SourceFailed{Scope: "up", Error: "briefly"})
	u.add(events.Server, &events.SourcePulled{Scope: "up", Commit: "c"})
	u.wantStall(events.Server, month, nil)
}

func TestADraftThatStopsQualifyingIsToldOnce(t *testing.T) {
	u, b := newUpstream(t), updateOf("B")
	u.push(b)
	u.wantStall(followed, time.Hour, nil)
	u.revokeToken("lead")
	u.wantStall(followed, 0, &events.SourceStalled{Scope: "up", Drafts: []events.StalledDraft{{Skill: followed, Digest: b.Digest}}})
	u.wantStall(followed, time.Hour, nil)
	u.push(updateOf("told of by its scan"))
	u.wantStall(followed, time.Hour, nil)
}
