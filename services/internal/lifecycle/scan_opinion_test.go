package lifecycle_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// withModel returns a log in which a scanned draft of the skill a waits for the model.
func withModel(scanWarnings ...string) (*memoryLog, lifecycle.Draft) {
	l, d := newMemoryLog(), draftOf("a", "x", skill.Public)
	l.add(events.Server, &events.OpinionConfigured{Model: "model"})
	_, _ = l.on("a")(l.submit(highAgent, d))
	_, _ = l.on("a")(l.RecordScan("a", scanOf(d.Digest, "rules", scanWarnings...)))
	return l, d
}

func (l *memoryLog) opine(digest string, failed bool, warnings ...string) events.Data {
	o := events.OpinionRecorded{Digest: digest, Model: l.OpinionModel(), Failed: failed, Findings: scanOf("", "", warnings...).Findings}
	data, _ := l.on("a")(l.RecordOpinion("a", o))
	return data
}

func TestAnApprovalWaitsForTheModelAndBindsItsFindings(t *testing.T) {
	l, d := withModel()
	v := l.Skill("a").Newest
	early := v.Decide(api.Approve)
	refuses := func(d api.Decision, words string) {
		t.Helper()
		if _, err := l.Decide(theOwner, "a", d); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
	refuses(early, "second opinion")
	if _, err := l.bulkApproval("a", v.Version, false); err == nil {
		t.Error("it can be approved in bulk")
	}
	l.opine(d.Digest, false, "model's")
	refuses(early, "stale")
	read := v.Decide(api.Approve)
	refuses(read, "flagged")
	read.Accept = []string{"model's"}
	if data, err := l.Decide(theOwner, "a", read); data == nil {
		t.Errorf("with the warning accepted: %v", err)
	}
}

func TestAnAnswerOnlyAddsAndStands(t *testing.T) {
	l, d := withModel("rule's")
	check := func(after string, want ...string) {
		t.Helper()
		if got := l.Skill("a").Version(d.Digest).WarningIDs(); !slices.Equal(got, want) {
			t.Errorf("after %s: got %q, want %q", after, got, want)
		}
	}
	l.opine(d.Digest, true, "failed")
	check("a failure", "rule's", "failed")
	l.opine(d.Digest, false, "model's")
	check("an answer", "rule's", "model's")
	l.opine(d.Digest, false)
	check("a second answer", "rule's", "model's")
	_, _ = l.on("a")(l.RecordScan("a", scanOf(d.Digest, "laxer")))
	check("a rescan", "model's")
	_, _ = l.on("a")(l.submit(highAgent, draftOf("a", "other", skill.Public)))
	_, _ = l.on("a")(l.submit(highAgent, d))
	_, _ = l.on("a")(l.RecordScan("a", scanOf(d.Digest, "laxer")))
	check("the same files again", "model's")
	if names := l.AwaitingOpinions(); names != nil {
		t.Errorf("the model is to be asked again about %q", names)
	}
}

func TestAFailureIsRetriedAFewTimes(t *testing.T) {
	l, d := withModel()
	calls, scans := 0, map[string]bool{}
	for range 100 {
		if due, _ := l.OpinionsDue("a", l.now); len(due) > 0 {
			l.opine(d.Digest, true, "failed")
			calls, scans[l.Skill("a").Newest.Scan] = calls+1, true
			if due, _ := l.OpinionsDue("a", l.now); len(due) > 0 {
				t.Fatal("a failure is retried at once")
			}
		}
		l.now = l.now.Add(time.Hour)
	}
	if asked, _ := l.ToAskAgain(theOwner, "a"); calls != 6 || len(scans) != 1 || len(asked) != 1 {
		t.Errorf("%d calls, %d scan IDs, and %d for a rescan", calls, len(scans), len(asked))
	}
	l.add(events.Server, &events.OpinionConfigured{Model: "mended"})
	if due, _ := l.OpinionsDue("a", l.now); len(due) != 1 {
		t.Error("other settings do not try again")
	}
}

func TestTurningTheModelOnSparesActiveVersions(t *testing.T) {
	l, old := newMemoryLog(), draftOf("a", "old", skill.Public)
	for _, d := range []lifecycle.Draft{old, draftOf("a", "new", skill.Public)} {
		if err := l.activate(d); err != nil {
			t.Fatal(err)
		}
	}
	l.add(events.Server, &events.OpinionConfigured{Model: "model"})
	if asked, _ := l.ToAskAgain(theOwner, "a"); l.AwaitingOpinions() != nil || len(asked) != 1 {
		t.Errorf("due: %q; for a rescan: %+v", l.AwaitingOpinions(), asked)
	}
	rollback := l.Skill("a").Version(old.Digest).Decide(api.Approve)
	rollback.Rollback = true
	if _, err := l.Decide(theOwner, "a", rollback); err == nil || len(l.ToScanForRollback(theOwner, "a", old.Digest)) != 1 {
		t.Errorf("a rollback needs no opinion, or cannot get one: %v", err)
	}
	l.add(events.Server, &events.OpinionConfigured{})
	if _, err := l.Decide(theOwner, "a", rollback); err != nil {
		t.Errorf("with the model off again: %v", err)
	}
}
