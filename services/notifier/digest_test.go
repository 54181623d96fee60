package notifier

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestWhatPassesByRuleIsToldInOneDigest(t *testing.T) {
	t.Parallel()
	w, program, person, mirror := newWorld(t), newReceiver(t), newReceiver(t), newReceiver(t)
	const repository = "https://example.com/a.git"
	w.append(events.Server, &events.SourceAdded{
		Scope: "up", Repository: events.Repository{URL: repository}, Agent: "agent", Ceiling: "PUBLIC", FollowSeconds: new(int64(0)), By: "owner",
	})
	draft := func(name string, version int, hosts ...events.Use) {
		w.append(name, &events.SkillCreated{
			Digest: digest(version), Author: "source:up", Agent: "agent", Manifest: events.Manifest{Description: markup, Ceiling: "PUBLIC"},
			Origin: &events.Origin{Repository: repository, Commit: "0123456789ab", Pull: 100},
		})
		w.append(name, &events.SkillScanned{Digest: digest(version), Rules: "first", Usage: events.Usage{Hosts: hosts}})
	}
	names := []string{"up/a", "up/b", "up/c", "up/d", "up/reaches-out"}
	for _, name := range names {
		draft(name, 1)
		w.approve(name, 1)
	}
	w.notify(to("webhook", program), to("ntfy", person), to("webhook", mirror, "SkillApproved"))
	for _, name := range names[:4] {
		draft(name, 2)
	}
	draft(names[4], 2, events.Use{Name: "new.example.com"})
	w.awaitEmptyOutboxes()

	w.append(events.Server, &events.SourcePulled{Scope: "up", Commit: "0123456789ab"})
	later := time.Now().Add(time.Hour)
	for _, name := range append(names, events.Server) {
		testenv.Must(w.Log.Append(t.Context(), name, func(s *lifecycle.State) (events.Data, error) {
			if name == events.Server {
				return s.ApprovalDigest(name, later)
			}
			return s.ApproveByRule(name, later)
		}))(t)
	}
	program.await(200, 2)
	person.await(200, 2)
	mirror.await(200, 4)
	w.awaitEmptyOutboxes()

	want := []string{"up/reaches-out waits for approval, with no warnings", "4 updates approved by rule"}
	same(t, titles(program.requests(200)), want)
	same(t, ntfyTitles(person), want)
	same(t, titles(mirror.requests(200))[3], "up/d was approved by follow:up")
	same(t, strings.Contains(string(person.requests(200)[0].body), "waits for a person: it was seen to do something new."), true)
	same(t, strings.HasSuffix(string(person.requests(200)[1].body), "\nup/d: version 2, commit 0123456789"), true)

	w.append(events.Server, &events.SourceStalled{Scope: "up", Error: "see https://example.com"})
	w.append(events.Server, &events.SourceStalled{Scope: "up", Drafts: []events.StalledDraft{{Skill: names[4], Digest: digest(2)}}})
	person.await(200, 4)
	same(t, ntfyTitles(person)[2:], []string{"The source up keeps failing", "1 update from up will no longer be approved by rule"})
	same(t, strings.Contains(string(person.requests(200)[2].body), "https[:]//example[.]com"), true)
	same(t, strings.Contains(string(person.requests(200)[3].body), "up/reaches-out waits for a person: it was seen"), true)
}

func TestALongDigestFitsEveryDestination(t *testing.T) {
	long := &events.UpdatesApproved{}
	for i := range events.MaxDigestUpdates {
		long.Updates = append(long.Updates, events.ApprovedUpdate{Skill: fmt.Sprint(strings.Repeat("n", 125), i), Number: 1000, Commit: digest(1), SetBy: markup})
	}
	m := messageOf(notice{Event: events.New("id", events.Server, 1, time.Now(), long)}, "https://skills.example.com")
	if body := m.body(); len(body) > ntfyLimit || strings.Contains(body, "://") || !strings.HasSuffix(body, " more") {
		t.Fatalf("%d bytes:\n%s", len(body), body)
	}
}
