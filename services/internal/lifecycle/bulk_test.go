package lifecycle_test

import (
	"fmt"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

// bulkApproval is the owner's approval of v from a list, or why there is none.
func (l *memoryLog) bulkApproval(name string, v api.Version, unconfined bool) (api.Decision, error) {
	listed := []api.Listed{{Name: name, Digest: v.Digest, Scan: v.Scan}}
	steps, err := l.PlanBulk(theOwner, api.Bulk{Action: api.BulkApprove, Skills: listed, Unconfined: unconfined})
	if err != nil {
		return api.Decision{}, err
	}
	if steps[0].LeftOut != lifecycle.NoObstacle {
		return api.Decision{}, api.Refuse(api.Conflict, "it %s", review.LeftOut(steps[0]))
	}
	return steps[0].Decision, nil
}

func (l *memoryLog) scannedDraft(t *testing.T, name, content string, warnings ...string) api.Listed {
	t.Helper()
	d := draftOf(name, content, skill.Public)
	if _, err := l.on(name)(l.submit(highAgent, d)); err != nil {
		t.Fatal(err)
	}
	l.add(name, new(scanOf(d.Digest, "rules", warnings...)))
	return api.Listed{Name: name, Digest: d.Digest, Scan: l.Skill(name).Newest.Scan}
}

func TestAListStaysAsItWasShown(t *testing.T) {
	l := newMemoryLog()
	for i := range 150 {
		l.scannedDraft(t, fmt.Sprintf("job-%03d", i), "one")
	}
	q := lifecycle.QueueQuery{Query: api.Query{Status: api.PendingApproval}, AsOf: l.Position()}
	first, _ := l.ReviewQueue(theOwner, q)
	if first.Skills[0].Name != "job-149" || first.Matches != 150 {
		t.Fatalf("it starts with %s, of %d", first.Skills[0].Name, first.Matches)
	}
	l.scannedDraft(t, "late", "one")
	l.scannedDraft(t, "job-010", "two")
	if _, err := l.on("job-100")(l.Decide(theOwner, "job-100", l.Skill("job-100").Newest.Decide(api.Approve))); err != nil {
		t.Fatal(err)
	}
	q.After = first.Next
	second, _ := l.ReviewQueue(theOwner, q)
	if second.Skills[0].Name != "job-049" || len(second.Skills) != 49 || second.Newer != 2 {
		t.Errorf("the second page starts with %s, and has %d with %d newer", second.Skills[0].Name, len(second.Skills), second.Newer)
	}
	if selection, _ := l.Selection(theOwner, q); len(selection.Skills) != 148 {
		t.Errorf("all that match are %d", len(selection.Skills))
	}
	q.Status = api.Approved
	if selection, _ := l.Selection(theOwner, q); len(selection.Skills) != 0 {
		t.Errorf("a skill that was approved since is selected: %v", selection.Skills)
	}
	for from, want := range map[string]string{"job-100": "job-109", "job-105": "job-104"} {
		q := lifecycle.QueueQuery{Query: api.Query{Search: "job-10"}}
		if next, _ := l.NextDraft(theOwner, q, api.Listed{Name: from}); next.Name != want {
			t.Errorf("after %s comes %s, want %s", from, next.Name, want)
		}
	}
}

func TestWhatABulkActionLeavesOut(t *testing.T) {
	l := newMemoryLog()
	listed := []api.Listed{
		l.scannedDraft(t, "plain", "one"), l.scannedDraft(t, "flagged", "one", "warning"), l.scannedDraft(t, "replaced", "one"),
		l.scannedDraft(t, "public", "one"), l.scannedDraft(t, "rescanned", "one"), {Name: "absent"},
	}
	l.scannedDraft(t, "replaced", "two")
	l.add("public", &events.SkillPublished{Public: true})
	l.add("rescanned", new(scanOf(listed[4].Digest, "rules")))
	for action, want := range map[api.BulkAction]string{
		api.BulkApprove: `["" "has warnings" "is now replaced" "" "was scanned after it was listed" "is not one that you review"]`,
		api.BulkReject:  `["" "" "is now replaced" "" "" "is not one that you review"]`,
		api.BulkPublish: `["" "" "is now replaced" "is already published" "" "is not one that you review"]`,
	} {
		b := api.Bulk{Action: action, Skills: listed, Reason: "No."}
		steps, err := l.PlanBulk(theOwner, b)
		var got []string
		for _, step := range steps {
			got = append(got, review.LeftOut(step))
		}
		if fmt.Sprintf("%q", got) != want {
			t.Errorf("%s leaves out %q, %v", action, got, err)
		}
		if _, err := l.PlanBulk(highAgent, b); api.CodeOf(err) != api.Forbidden {
			t.Errorf("an agent may %s: %v", action, err)
		}
	}
	l.add(events.Server, &events.TeamTokenCreated{
		TokenCreated: events.TokenCreated{Token: "dana", Role: "reviewer", Ceiling: "PUBLIC"}, Scopes: []string{"data"},
	})
	dana, _ := l.Named("dana")
	steps, err := l.PlanBulk(dana, api.Bulk{Action: api.BulkReject, Skills: listed[:1], Reason: "No."})
	if selection, _ := l.Selection(dana, lifecycle.QueueQuery{}); err != nil || steps[0].LeftOut != lifecycle.OutOfScope || len(selection.Skills) > 0 {
		t.Errorf("outside a reviewer's scopes: %v, %v, %v", steps, selection, err)
	}
}

func TestADismissalLastsUntilTheNextFailure(t *testing.T) {
	j := newJob("0 0 1 1 *")
	for range 2 {
		j.add("job", &events.TriggerFired{Digest: j.Skill("job").Active.Digest, Agent: "high", By: "owner"})
		id := j.runs()[0].ID
		j.add("job", &events.RunFinished{Run: id, Outcome: events.Failed})
		if troubled, _ := j.TroubledRuns(theOwner); len(troubled) != 1 {
			t.Fatalf("after a failure, %v are troubled", troubled)
		}
		if _, err := j.Dismiss(highAgent, "job", id); api.CodeOf(err) != api.Forbidden {
			t.Errorf("an agent hides its own failure: %v", err)
		}
		revision := j.revision("job")
		_, err := j.on("job")(j.Dismiss(theOwner, "job", id))
		if j.revision("job") != revision {
			t.Error("a dismissal makes an open review stale")
		}
		if troubled, _ := j.TroubledRuns(theOwner); err != nil || len(troubled) != 0 {
			t.Errorf("after the dismissal, %v are troubled: %v", troubled, err)
		}
	}
}

func TestEveryObstacleHasWords(t *testing.T) {
	for o := lifecycle.NoObstacle + 1; o <= lifecycle.ExcludesAgent; o++ {
		if review.Obstacle(o) == "" {
			t.Errorf("obstacle %d has none", o)
		}
	}
}
