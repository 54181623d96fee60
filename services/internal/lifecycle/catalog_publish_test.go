package lifecycle

import (
	"testing"

	"github.com/skillbus/skillbus/events"
)

func TestHeldGateHasNoPublicSkills(t *testing.T) {
	s, digest := NewState(), "sha256:1"
	apply := func(about string, data events.Data) {
		s.Apply(Record{Event: events.Event{Subject: about, Position: s.Position() + 1, Revision: s.Head(about).Next(data), Data: data}})
	}
	apply("weather", &events.SkillCreated{Digest: digest, Author: DefaultAgent, Agent: DefaultAgent, Manifest: events.Manifest{Ceiling: "PUBLIC"}})
	apply("weather", &events.SkillApproved{Decision: events.Decision{Digest: digest}})
	apply("weather", &events.SkillPublished{Public: true})
	if _, err := s.OpenPublic("weather"); err != nil || len(s.PublicSkills()) != 1 {
		t.Fatalf("the skill is not public: %v", err)
	}
	apply(events.Server, &events.LogRestored{})
	if _, err := s.OpenPublic("weather"); err == nil || len(s.PublicSkills()) != 0 {
		t.Error("the skill is public while the gate is held")
	}
}
