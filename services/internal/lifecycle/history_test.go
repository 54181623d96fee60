package lifecycle_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/internal/review"
)

func TestEachEventHasItsNoteInTheHistory(t *testing.T) {
	l, digest := newMemoryLog(), draftOf("notes", "first", 0).Digest
	decision := func(id string) events.Decision { return events.Decision{ID: id, Digest: digest, By: "owner"} }
	host := events.Permission{Kind: events.GrantHost, Value: "a.example"}
	var want []string
	for _, step := range []struct {
		data events.Data
		note string
	}{
		{&events.SkillCreated{Digest: digest, Author: "high", Agent: "high", Manifest: events.Manifest{Tools: []string{"exec"}}}, ""},
		{new(scanOf(digest, "old")), "no warnings"},
		{new(scanOf(digest, "new", "w")), "warnings: 1"},
		{&events.OpinionRecorded{Digest: digest, Failed: true}, "failed"},
		{&events.OpinionRecorded{Digest: digest}, "warnings: 0"},
		{&events.VoteCast{Decision: decision("1"), Grant: []events.Permission{host}, Note: "Fine."}, "+host a.example, -tool exec; note: Fine."},
		{&events.SkillApproved{
			Decision: decision("2"), Accepted: []events.Warning{{ID: "w"}}, Unconfined: true, Rollback: true, Endorsement: events.Endorsement{With: "ann"},
		}, "with ann, rollback, unconfined, warnings accepted: 1"},
		{&events.GrantChanged{Decision: decision("3"), Grant: []events.Permission{policy.Unconfined}}, "-tool exec"},
		{&events.SkillAssigned{Agent: "low"}, "to low"},
		{&events.SkillPublished{Public: true}, "in the public index too"},
		{&events.SkillRevoked{Decision: decision("4"), Reason: "A leak."}, "A leak."},
		{&events.SkillApproved{Decision: decision("5"), Rule: &events.FollowRule{SetBy: "ann", Commit: "c1"}},
			"by rule: ann follows the source, and commit c1 asked for nothing new"},
		{&events.SkillDeletedUpstream{Digest: digest, Commit: "c2"}, "commit c2"},
	} {
		l.add("notes", step.data)
		want = append(want, step.data.Name()+": "+step.note)
	}
	var got []string
	for _, entry := range review.History(l.History(theOwner, "notes")) {
		got = append(got, entry.Event+": "+entry.Note)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for entry := range l.History(highAgent, "notes") {
		t.Errorf("an agent that no longer has the skill is told %+v", entry)
	}
}
