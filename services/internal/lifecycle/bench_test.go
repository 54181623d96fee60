package lifecycle_test

import (
	"fmt"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func BenchmarkListOf100000(b *testing.B) {
	s := lifecycle.NewState()
	s.Apply(lifecycle.Record{Event: events.Event{ID: "token", Subject: events.Server, Position: 1, Revision: 1, Data: &events.TokenCreated{Token: lifecycle.BuiltInOwner, Role: "owner"}}})
	for i := range uint64(100_000) {
		s.Apply(lifecycle.Record{Event: events.Event{Subject: fmt.Sprintf("skill-%06d", i), Position: i + 2, Revision: 1, Data: &events.SkillCreated{
			Digest: fmt.Sprintf("sha256:%064x", i), Author: lifecycle.DefaultAgent, Agent: lifecycle.DefaultAgent,
			Manifest: events.Manifest{Ceiling: "PUBLIC", Description: "Sort GitHub notifications by urgency and point out pull requests that wait for review. " +
				"Use when the user asks about GitHub, or on the hourly trigger."},
		}}})
	}
	for name, q := range map[string]api.Query{
		"page": {After: "skill-050000"}, "absent tag": {Tag: "absent"}, "absent word": {Search: "absent"},
		"ranked": {Search: "pull review", Sort: api.ByRelevance},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := s.List(lifecycle.Principal{Role: api.Owner, Credential: "token"}, q); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("queue", func(b *testing.B) {
		for b.Loop() {
			if _, err := s.ReviewQueue(lifecycle.Principal{Role: api.Owner, Credential: "token"}, lifecycle.QueueQuery{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkFleetPage has 10,000 machines with a token each, which hold 100 shared skills.
func BenchmarkFleetPage(b *testing.B) {
	l := newFleetLog(b)
	names := []string{"notes", "data/report"}
	for i := len(names); i < 100; i++ {
		names = append(names, fmt.Sprint("skill-", i))
		l.approve(names[i], "first")
		l.add(names[i], &events.SkillShared{})
	}
	for i := range 10_000 {
		agent := l.issue(fmt.Sprint("laptop-", i), api.Agent, skill.Internal, "owner")
		l.report(agent, "laptop", 0, api.Report{Skills: l.active(names...)})
	}
	for b.Loop() {
		if counts := testenv.Must(l.Fleet(theOwner, l.reports, api.FleetQuery{}, l.now))(b).Counts; counts != (api.FleetCounts{All: 10_000}) {
			b.Fatalf("the fleet is %+v", counts)
		}
	}
}
