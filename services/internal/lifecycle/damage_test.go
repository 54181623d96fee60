package lifecycle_test

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// eventfulLog has skills that were shared, unshared, replaced, run and revoked.
func eventfulLog(t testing.TB) *memoryLog {
	l := newMemoryLog()
	for _, content := range []string{"one", "two"} {
		for _, name := range []string{"a", "b", "c"} {
			if err := l.activate(draftOf(name, content, skill.Public, "0 * * * *")); err != nil {
				t.Fatal(err)
			}
			if content == "one" {
				l.add(name, &events.SkillShared{})
				l.add(name, &events.SkillUnshared{})
			}
		}
	}
	l.add("a", &events.TriggerFired{Cron: "0 * * * *", ScheduledFor: l.now})
	l.add("a", &events.RunFinished{Run: l.records[len(l.records)-1].ID, Outcome: events.Failed})
	l.add("b", &events.SkillRevoked{Decision: events.Decision{ID: "revoke", Digest: l.Skill("b").Active.Digest}})
	l.add("c", &events.SkillAssigned{Agent: lowAgent.Name})
	return l
}

func TestNoLossDeliversMore(t *testing.T) {
	l := eventfulLog(t)
	rapid.Check(t, func(t *rapid.T) {
		lost := rapid.SliceOfN(rapid.IntRange(0, len(l.records)-1), 1, 4).Draw(t, "lost")
		damaged := lifecycle.NewState()
		for i, r := range l.records {
			if !slices.Contains(lost, i) {
				damaged.Apply(r)
			}
		}
		damaged.ApplyMissing(l.Position())
		if damaged.Held() == nil && len(damaged.Damaged()) == 0 {
			t.Fatal("the loss went unseen")
		}
		for _, agent := range []lifecycle.Principal{highAgent, lowAgent} {
			whole, _ := l.Delivery(agent, "")
			got, _ := deliver(damaged, agent, "")
			for _, d := range got.Active {
				if !slices.Contains(whole.Active, d) {
					t.Fatalf("%s receives %v", agent.Name, d)
				}
			}
		}
	})
}

// FuzzApply folds any lines that decode, and then asks what the doors would.
func FuzzApply(f *testing.F) {
	var whole [][]byte
	for _, r := range eventfulLog(f).records {
		line, err := json.Marshal(r.Event)
		if err != nil {
			f.Fatal(err)
		}
		whole = append(whole, line)
	}
	f.Add(bytes.Join(whole[6:11], []byte("\n")))
	f.Add(bytes.Join(whole[len(whole)-4:], []byte("\n")))
	for _, name := range events.Names() {
		for _, about := range []string{"a", events.Server} {
			f.Add([]byte(`{"type":"dev.skillbus.` + name + `","subject":"` + about + `","schemaversion":1,"revision":9,` +
				`"data":{"positions":[{"first":9,"last":2},{"first":1,"last":40}],"first":3}}`))
		}
	}
	f.Fuzz(func(t *testing.T, lines []byte) {
		l := newMemoryLog()
		if err := l.activate(draftOf("a", "one", skill.Public, "0 * * * *")); err != nil {
			t.Fatal(err)
		}
		var names []string
		for line := range bytes.Lines(lines) {
			e, err := events.Decode(line)
			if err != nil {
				l.ApplyUnreadable(l.Position()+1, "a")
				continue
			}
			e.Position = l.Position() + 1 + e.Position%3
			l.Apply(lifecycle.Record{Event: e})
			names = append(names, e.Subject)
		}
		for _, name := range names {
			_, _, _ = l.Show(theOwner, name, "", l.now)
			_, _ = l.Runs(theOwner, name)
			_, _ = l.Fire(name, l.now)
		}
		_, _ = l.List(theOwner, api.Query{})
		_, _ = l.Delivery(highAgent, "")
		_, _ = l.Resume(theOwner)
	})
}
