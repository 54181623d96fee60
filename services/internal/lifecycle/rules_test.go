package lifecycle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func TestAMissedTimeFiresOnceInsideTheWindow(t *testing.T) {
	for _, c := range []struct {
		cron, wake, want string
		missed           int
	}{
		{"0 * * * *", "01-04 15:30", "01-04 15:00", 2},
		{"0 21 * * *", "01-04 23:00", "", 0},            // quiet hours are not over
		{"0 21 * * *", "01-05 07:00", "01-04 21:00", 0}, // now they are
		{"0 21 * * *", "01-05 09:01", "", 0},            // past the 12 hours
		{"0 23 * * *", "01-05 08:00", "", 0},            // never due
		{"0 11 * * *", "01-04 12:30", "", 0},            // before the approval
	} {
		l := newMemoryLog()
		if err := l.activate(draftOf("a", "x", skill.Public, c.cron)); err != nil {
			t.Fatal(err)
		}
		wake, _ := time.Parse("2006-01-02 15:04", "2027-"+c.wake)
		data, _ := l.Fire("a", wake)
		got, missed := "", 0
		if fired, ok := data.(*events.TriggerFired); ok {
			got, missed = fired.ScheduledFor.Format("01-02 15:04"), fired.Missed
		}
		if got != c.want || missed != c.missed {
			t.Errorf("%+v fired %q with %d missed", c, got, missed)
		}
	}
}

func TestAWatcherNeverResubmits(t *testing.T) {
	l := newMemoryLog()
	first := draftOf("a", "x", skill.Public)
	for _, d := range []lifecycle.Draft{first, draftOf("a", "y", skill.Public)} {
		if data, err := l.on("a")(l.submit(highAgent, d)); data == nil {
			t.Fatal(err)
		}
	}
	first.Watcher = true
	if data, err := l.submit(highAgent, first); data != nil || err != nil {
		t.Errorf("a watcher's old digest gave %v, %v", data, err)
	}
	first.Watcher, first.Archive.ID = false, "stored again"
	if data, _ := l.submit(highAgent, first); data == nil || data.(*events.SkillCreated).Archive.ID != "x" {
		t.Errorf("asking for an old digest gave %+v, want a draft with its first archive", data)
	}
}

func TestAnAgentsBacklogIsLimited(t *testing.T) {
	l := newMemoryLog()
	submit := func(by lifecycle.Principal, name, content string, size int64) error {
		d := draftOf(name, content, skill.Public)
		d.Archive.Size = size
		_, err := l.on(name)(l.submit(by, d))
		return err
	}
	for n := range lifecycle.MaxPendingDrafts {
		if err := submit(lowAgent, fmt.Sprint("s", n), "x", 1); err != nil {
			t.Fatal(err)
		}
	}
	if err := submit(lowAgent, "one-more", "x", 1); api.CodeOf(err) != api.OverLimit {
		t.Errorf("a draft past the limit gave %v", err)
	}
	if err := submit(lowAgent, "s1", "y", 1); err != nil {
		t.Errorf("replacing a draft at the limit gave %v", err)
	}

	// Replaced drafts count, until an owner decides on their skill.
	const half = lifecycle.MaxUndecidedBytes / 2
	if got := []error{submit(highAgent, "big", "x", half), submit(highAgent, "big", "y", half), submit(highAgent, "big", "z", 1)}; got[0] != nil || got[1] != nil || api.CodeOf(got[2]) != api.OverLimit {
		t.Errorf("three drafts over 1 GiB gave %v", got)
	}
	rejection := l.Skill("big").Newest.Decide(api.Reject)
	rejection.Reason = "Too big."
	if _, err := l.on("big")(l.Decide(theOwner, "big", rejection)); err != nil || submit(highAgent, "big", "z", half) != nil {
		t.Errorf("a decision (%v) did not free the backlog", err)
	}
}

func TestARescanNamesNewWarningsAndUndoesNothing(t *testing.T) {
	l := newMemoryLog()
	d := draftOf("a", "x", skill.Public)
	if err := l.activate(d); err != nil {
		t.Fatal(err)
	}
	l.add("a", new(scanOf(d.Digest, "second", "old")))
	data, _ := l.on("a")(l.RecordScan("a", scanOf(d.Digest, "third", "old", "new")))
	summary, _ := l.Summary(theOwner, "a", "")
	if !slices.Equal(data.(*events.SkillScanned).NewWarnings, []string{"new"}) || summary.Status != api.Approved || !summary.Flagged {
		t.Errorf("got %+v and %+v", data, summary)
	}
}

func TestAPrefixThatTwoVersionsShareNamesNeither(t *testing.T) {
	l := newMemoryLog()
	for _, tail := range []string{"a", "b"} {
		d := draftOf("a", tail, skill.Public)
		d.Digest = "sha256:0123456789ab" + strings.Repeat(tail, 52)
		if data, err := l.on("a")(l.submit(highAgent, d)); data == nil {
			t.Fatal(err)
		}
	}
	for prefix, want := range map[string]api.Code{"0123456789ab": api.Conflict, "0123456789ABA": "", "0123": api.NotFound} {
		if _, err := l.Open(theOwner, "a", prefix); api.CodeOf(err) != want {
			t.Errorf("%s gave %v, want code %q", prefix, err, want)
		}
	}
}

func TestNoAgentReadsAnothersUnapprovedDraft(t *testing.T) {
	l := newMemoryLog()
	approved, proposed := draftOf("a", "x", skill.Public), draftOf("a", "y", skill.Public)
	if err := l.activate(approved); err != nil {
		t.Fatal(err)
	}
	l.add("a", &events.SkillShared{By: "owner"})
	if data, err := l.on("a")(l.submit(lowAgent, proposed)); data == nil {
		t.Fatal(err)
	}
	_, holder := l.Open(highAgent, "a", proposed.Digest)
	_, author := l.Open(lowAgent, "a", proposed.Digest)
	_, active := l.Open(lowAgent, "a", approved.Digest)
	if api.CodeOf(holder) != api.Forbidden || author != nil || active != nil {
		t.Errorf("got %v, %v, %v", holder, author, active)
	}
	if d, _, _ := l.Show(highAgent, "a", "", l.now); d.Description+d.Version.Manifest.Description+d.Versions[1].Manifest.Description != "" || d.Versions[0].Manifest.Description != "x" {
		t.Errorf("the holder is shown %+v", d)
	}
}

func TestPagesHoldEachSkillOnceInOrder(t *testing.T) {
	l := newMemoryLog()
	var want []string
	for n := range 25 {
		name := fmt.Sprintf("s%02d", n)
		want = append(want, name)
		if d := draftOf(name, "x", skill.Public); n%3 > 0 {
			_, _ = l.on(name)(l.submit(highAgent, d))
		} else if err := l.activate(d); err != nil {
			t.Fatal(err)
		}
		if n%2 == 0 {
			l.add(name, &events.SkillShared{By: "owner"})
		}
	}
	for _, by := range []lifecycle.Principal{theOwner, highAgent} {
		var got []string
		for q, more := (api.Query{Limit: 4}), true; more; more = q.After != "" {
			page, _ := l.List(by, q)
			for _, s := range page.Skills {
				got = append(got, s.Name)
			}
			q.After = page.Next
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s lists %v", by.Name, got)
		}
	}
}

func TestCodesAndSessionsEnd(t *testing.T) {
	l := newMemoryLog()
	lastHash := func() string { return l.records[len(l.records)-1].SecretHash }
	_, _ = l.on(events.Server)(l.IssueCode("new", l.now))
	code := lastHash()
	if _, err := l.UseCode(code, "", l.now.Add(16*time.Minute)); err == nil {
		t.Error("a code worked after 16 minutes")
	}
	_, first := l.on(events.Server)(l.UseCode(code, "", l.now))
	if _, second := l.UseCode(code, "", l.now); first != nil || second == nil {
		t.Errorf("using a code twice gave %v and %v", first, second)
	}

	_, _ = l.on(events.Server)(l.StartSession(theOwner, "", l.now))
	session := lastHash()
	const day = 24 * time.Hour
	_, young := l.Session(session, l.now.Add(89*day))
	_, old := l.Session(session, l.now.Add(91*day))
	_, _ = l.on(events.Server)(l.IssueBuiltIn("owner", "a new secret"))
	if _, replaced := l.Session(session, l.now); young != nil || old == nil || replaced == nil {
		t.Errorf("a session gave %v when young, %v when old, and %v after its token was replaced", young, old, replaced)
	}
}
