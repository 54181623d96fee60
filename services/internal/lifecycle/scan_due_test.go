package lifecycle_test

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

func TestNoApprovalRestsOnAScanByOtherRules(t *testing.T) {
	l := newMemoryLog()
	l.add(events.Server, &events.ScannerConfigured{Rules: "rules"})
	if err := l.activate(draftOf("a", "first", skill.Public)); err != nil {
		t.Fatal(err)
	}
	d := draftOf("a", "second", skill.Public)
	_, _ = l.on("a")(l.submit(highAgent, d))
	_, _ = l.on("a")(l.RecordScan("a", scanOf(d.Digest, "rules")))
	approve := func() error {
		_, err := l.Decide(theOwner, "a", l.Skill("a").Newest.Decide(api.Approve))
		return err
	}
	if err := approve(); err != nil || l.ScanBacklog() != 0 {
		t.Fatalf("before the change: %v, with %d scans due", err, l.ScanBacklog())
	}

	_, _ = l.on(events.Server)(l.ConfigureScanner("stricter"))
	if err := approve(); err == nil || !strings.Contains(err.Error(), "rules have changed") {
		t.Errorf("approving on the old scan: %v", err)
	}
	if len(l.ScansDue("a")) != 2 || l.ScanBacklog() != 2 {
		t.Errorf("due: %+v, want the draft and the active version", l.ScansDue("a"))
	}
	if data, _ := l.RecordScan("a", scanOf(d.Digest, "laxer")); data != nil {
		t.Error("a scan by rules that are not in force was recorded")
	}
	_, _ = l.on("a")(l.RecordScan("a", scanOf(d.Digest, "stricter")))
	if err := approve(); err != nil {
		t.Errorf("approving on the new scan: %v", err)
	}
}

func TestADecidedDraftIsScannedOnlyForAnOwnerWhoOpensIt(t *testing.T) {
	l := newMemoryLog()
	d := draftOf("a", "x", skill.Public)
	_, _ = l.on("a")(l.submit(highAgent, d))
	reject := l.Skill("a").Newest.Decide(api.Reject)
	reject.Reason = "no"
	if _, err := l.on("a")(l.Decide(theOwner, "a", reject)); err != nil {
		t.Fatal(err)
	}
	if len(l.ScansDue("a"))+len(l.AwaitingScans())+len(l.ToScanForRollback(highAgent, "a", d.Digest)) != 0 {
		t.Error("a rejected draft is still to be scanned")
	}
	if len(l.ToScanForRollback(theOwner, "a", d.Digest)) != 1 {
		t.Error("an owner cannot have it scanned")
	}
}

func TestAFailedScanIsDueAgainOnlyWhenTheRulesChange(t *testing.T) {
	l := newMemoryLog()
	d := draftOf("a", "x", skill.Public)
	_, _ = l.on("a")(l.submit(highAgent, d))
	for _, rules := range []string{"first", "second"} {
		l.add(events.Server, &events.ScannerConfigured{Rules: rules})
		before := l.ScanBacklog()
		_, _ = l.on("a")(l.RecordScan("a", scanOf(d.Digest, "", "scan-failed")))
		if asked, _ := l.ToRescan(theOwner, "a"); before != 1 || l.ScanBacklog() != 0 || len(asked) != 1 {
			t.Errorf("%s: %d due before, %d after, and %d for a rescan", rules, before, l.ScanBacklog(), len(asked))
		}
	}
}
