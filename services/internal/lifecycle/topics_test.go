package lifecycle_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// wakes reports whether the last event made a wait for p's delivery look again.
func (l *memoryLog) wakes(p lifecycle.Principal) bool {
	topics := append(p.Topics(), p.DeliveryTopic())
	return slices.ContainsFunc(l.Touched(), func(topic lifecycle.Topic) bool { return slices.Contains(topics, topic) })
}

// checkWaking fails if an event changes a delivery, but not its tag or without
// waking whoever waits for it.
func (l *memoryLog) checkWaking(t *rapid.T, fold func()) {
	waiting := []lifecycle.Principal{theOwner, highAgent, lowAgent}
	before := map[string]api.Delivery{}
	for _, p := range waiting {
		before[p.Name], _ = l.Delivery(p, "")
	}
	fold()
	for _, p := range waiting {
		after, _ := l.Delivery(p, "")
		isTold := after.ETag != before[p.Name].ETag && l.wakes(p)
		if !isTold && !reflect.DeepEqual(before[p.Name], after) {
			t.Fatalf("%s is not told of this change:\n%s", p.Name, cmp.Diff(before[p.Name], after))
		}
	}
}

func TestAnEventWakesOnlyTheAgentsThatItConcerns(t *testing.T) {
	l := newMemoryLog()
	other := l.issue("other", api.Agent, skill.Confidential, "owner")
	if err := l.activate(draftOf("job", "first", skill.Internal)); err != nil {
		t.Fatal(err)
	}
	digest := l.Skill("job").Active.Digest
	for _, step := range []struct {
		about string
		data  events.Data
		want  []string
	}{
		{events.Server, &events.SessionStarted{Token: "owner", Expires: l.now}, nil},
		{events.Server, &events.TokenCreated{Token: "new", Role: "agent", Ceiling: "PUBLIC"}, nil},
		{"job", new(scanOf(digest, "newer")), nil},
		{"job", &events.TriggerFired{Digest: digest, Agent: "high", By: "owner", ScheduledFor: l.now}, []string{"high"}},
		{"job", &events.SkillAssigned{Agent: "other"}, []string{"high", "other"}},
		{"job", &events.GrantChanged{Decision: events.Decision{ID: "1", Digest: digest}}, []string{"high", "other"}}, // high wrote it
		{"job", &events.SkillAssigned{Agent: "high"}, []string{"high", "other"}},
		{"job", &events.GrantChanged{Decision: events.Decision{ID: "2", Digest: digest}}, []string{"high"}},
		{"job", &events.SkillShared{}, []string{"high", "other"}},
		{"job", &events.SkillRevoked{Decision: events.Decision{ID: "3", Digest: digest}}, []string{"high", "other"}},
		{events.Server, &events.TokenRevoked{Token: "low"}, []string{"low"}},
		{events.Server, &events.CeilingConfigured{Ceiling: "PUBLIC"}, []string{"high", "low", "other"}},
	} {
		l.add(step.about, step.data)
		var woken []string
		for _, agent := range []lifecycle.Principal{highAgent, lowAgent, other} {
			if l.wakes(agent) {
				woken = append(woken, agent.Name)
			}
		}
		if !slices.Equal(woken, step.want) {
			t.Errorf("%s woke %v, want %v", step.data.Name(), woken, step.want)
		}
	}
}

// A delivery says of each skill whether a draft waits.
func TestADraftThatItsSourceTakesBackChangesTheDelivery(t *testing.T) {
	for name, takeBack := range map[string]func(upstream, lifecycle.Pull){
		"broken":  func(u upstream, p lifecycle.Pull) { u.record(followed)(u.DropSkill(p, followed, false)) },
		"deleted": func(u upstream, p lifecycle.Pull) { u.record(followed)(u.DropSkill(p, followed, true)) },
		"removed": func(u upstream, p lifecycle.Pull) { u.record(events.Server)(u.RemoveSource(theOwner, p.Scope)) },
	} {
		u := newUpstream(t)
		u.push(updateOf("B"))
		before := testenv.Must(u.Delivery(highAgent, ""))(t)
		takeBack(u, lifecycle.Pull{Scope: "up", Position: u.Source("up").Pull})
		after := testenv.Must(u.Delivery(highAgent, ""))(t)
		if after.Grants[0].Status != api.Approved || after.ETag == before.ETag || !u.wakes(highAgent) {
			t.Errorf("%s: the delivery was %+v, and is %+v", name, before, after)
		}
	}
}
