package lifecycle

import (
	"fmt"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

func BenchmarkListOf100000(b *testing.B) {
	s := NewState()
	s.Apply(Record{Event: events.Event{ID: "token", Subject: events.Server, Position: 1, Revision: 1, Data: &events.TokenCreated{Token: BuiltInOwner, Role: "owner"}}})
	for i := range uint64(100_000) {
		s.Apply(Record{Event: events.Event{Subject: fmt.Sprintf("skill-%06d", i), Position: i + 2, Revision: 1, Data: &events.SkillCreated{
			Digest: fmt.Sprintf("sha256:%064x", i), Author: DefaultAgent, Agent: DefaultAgent,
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
				if _, err := s.List(Principal{Role: api.Owner, Credential: "token"}, q); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("queue", func(b *testing.B) {
		for b.Loop() {
			if _, err := s.ReviewQueue(Principal{Role: api.Owner, Credential: "token"}, QueueQuery{}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
