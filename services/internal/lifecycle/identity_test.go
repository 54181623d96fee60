package lifecycle_test

import (
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func second[T any](_ T, err error) error { return err }

// changesTo returns every way for an owner to change the skill "notes", which has
// an active version that has run, and a draft.
func changesTo(t *testing.T, l *memoryLog, activeLevel, draftLevel skill.Level) map[string]func(by lifecycle.Principal) error {
	t.Helper()
	active, draft := draftOf("notes", "active", activeLevel), draftOf("notes", "draft", draftLevel)
	if err := l.activate(active); err != nil {
		t.Fatal(err)
	}
	l.add("notes", &events.TriggerFired{Digest: active.Digest, Agent: "high", Request: "first"})
	run := l.records[len(l.records)-1].ID
	if _, err := l.on("notes")(l.submit(highAgent, draft)); err != nil {
		t.Fatal(err)
	}
	l.add("notes", new(scanOf(draft.Digest, "rules")))
	l.issue("spare", api.Agent, skill.Confidential, "owner")
	decide := func(verb api.Verb, digest string) func(lifecycle.Principal) error {
		d := l.Skill("notes").Version(digest).Decide(verb)
		d.Reason = "no"
		return func(by lifecycle.Principal) error { return second(l.Decide(by, "notes", d)) }
	}
	return map[string]func(lifecycle.Principal) error{
		"approve": decide(api.Approve, draft.Digest),
		"reject":  decide(api.Reject, draft.Digest),
		"revoke":  decide(api.Revoke, active.Digest),
		"share":   func(by lifecycle.Principal) error { return second(l.Share(by, "notes", true)) },
		"assign":  func(by lifecycle.Principal) error { return second(l.Assign(by, "notes", "spare")) },
		"trigger": func(by lifecycle.Principal) error { return second(l.Trigger(by, "notes", "again", l.now)) },
		"output":  func(by lifecycle.Principal) error { return second(l.RunOutput(by, "notes", run)) },
		"rescan":  func(by lifecycle.Principal) error { return second(l.ToRescan(by, "notes")) },
		"submit": func(by lifecycle.Principal) error {
			return second(l.submit(by, draftOf("notes", "mine", skill.Public)))
		},
	}
}

func TestACeilingLimitsEveryChangeToASkill(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		active, draft skill.Level
		allowed       map[string]bool
	}{
		"both above":   {skill.Confidential, skill.Confidential, nil},
		"active above": {skill.Confidential, skill.Public, nil},
		"draft above":  {skill.Public, skill.Confidential, map[string]bool{"revoke": true, "trigger": true, "output": true}},
	} {
		l := newMemoryLog()
		junior := l.issue("junior", api.Owner, skill.Public, "owner")
		for verb, change := range changesTo(t, l, c.active, c.draft) {
			if err := change(theOwner); err != nil {
				t.Errorf("%s: the owner may not %s: %v", name, verb, err)
			}
			if err := change(junior); c.allowed[verb] && err != nil || !c.allowed[verb] && api.CodeOf(err) != api.Forbidden {
				t.Errorf("%s: %s by a PUBLIC owner gave %v", name, verb, err)
			}
		}
		if detail, _, err := l.Show(junior, "notes", "", l.now); err != nil || detail.Approvable {
			t.Errorf("%s: a PUBLIC owner is shown approvable = %v, %v", name, detail.Approvable, err)
		}
	}
}

func TestLoweringTheUsersCeilingLeavesSkillsRevocable(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	change := changesTo(t, l, skill.Confidential, skill.Confidential)
	l.add(events.Server, &events.CeilingConfigured{Ceiling: "PUBLIC"})
	if revoke, approve := change["revoke"](theOwner), change["approve"](theOwner); revoke != nil || api.CodeOf(approve) != api.Forbidden {
		t.Errorf("revoking gave %v, and approving %v", revoke, approve)
	}
}

func TestACeilingLimitsChangesToCredentialsAndTheStore(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	junior := l.issue("junior", api.Owner, skill.Public, "owner")
	subscriber := api.TokenRequest{Name: "feed", Role: api.Subscriber}
	for what, err := range map[string]error{
		"revoking the owner":    second(l.RevokeToken(junior, "owner", "")),
		"revoking an agent":     second(l.RevokeToken(junior, "high", "")),
		"revoking a subscriber": second(l.RevokeToken(junior, "audit", "")),
		"creating a subscriber": second(l.CreateToken(junior, subscriber, "hash")),
		"resuming":              second(l.Resume(junior)),
		"a backup":              l.Authorize(junior, lifecycle.Backup, lifecycle.Target{}),
	} {
		if api.CodeOf(err) != api.Forbidden {
			t.Errorf("%s gave %v", what, err)
		}
	}
	if data, err := l.RevokeToken(junior, "low", ""); data == nil {
		t.Errorf("revoking a PUBLIC agent gave %v", err)
	}
	subscriber.Ceiling = new(skill.Public)
	if _, err := l.CreateToken(theOwner, subscriber, "hash"); api.CodeOf(err) != api.Invalid {
		t.Errorf("a ceiling that would filter nothing gave %v", err)
	}
	if old := l.issue("old", api.Subscriber, skill.Public, "owner"); old.Ceiling != skill.Confidential {
		t.Errorf("a subscriber that reads everything is shown as %s", old.Ceiling)
	}
}

func TestACredentialThatEndsUnderWayDoesNothing(t *testing.T) {
	t.Parallel()
	for how, end := range map[string]func(l *memoryLog, session string){
		"revoked":  func(l *memoryLog, _ string) { l.revokeToken("second") },
		"replaced": func(l *memoryLog, _ string) { l.issue("second", api.Owner, skill.Confidential, "second") },
		"reissued": func(l *memoryLog, _ string) {
			l.revokeToken("second")
			l.issue("second", api.Owner, skill.Confidential, "owner")
		},
		"signed out": func(l *memoryLog, session string) { l.add(events.Server, &events.SessionEnded{Session: session}) },
	} {
		l := newMemoryLog()
		change := changesTo(t, l, skill.Public, skill.Public)
		change["create a token"] = func(by lifecycle.Principal) error {
			return second(l.CreateToken(by, api.TokenRequest{Name: "spy", Role: api.Owner}, "hash"))
		}
		change["revoke a token"] = func(by lifecycle.Principal) error { return second(l.RevokeToken(by, "owner", "")) }
		change["replace its token"] = func(by lifecycle.Principal) error { return second(l.ReplaceToken(by, "replacement")) }
		l.issue("second", api.Owner, skill.Confidential, "owner")
		l.add(events.Server, &events.SessionStarted{Token: "second", Expires: l.now.Add(time.Hour)})
		by, err := l.Session(l.records[len(l.records)-1].SecretHash, l.now)
		if err != nil {
			t.Fatal(err)
		}
		end(l, by.Credential)
		for verb, change := range change {
			if err := change(by); api.CodeOf(err) != api.Unauthenticated {
				t.Errorf("%s: %s gave %v", how, verb, err)
			}
		}
	}
}

func TestANameIsNotAPrincipal(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	person := l.issue("sam", api.Owner, skill.Confidential, "owner")
	if _, err := l.on("private")(l.submit(person, draftOf("private", "text", skill.Public))); err != nil {
		t.Fatal(err)
	}
	if rotated := l.issue("sam", api.Owner, skill.Confidential, "sam"); rotated.ID != person.ID {
		t.Error("a new token made another principal")
	}
	l.revokeToken("sam")
	if _, err := l.Open(l.issue("sam", api.Agent, skill.Confidential, "owner"), "private", ""); api.CodeOf(err) != api.NotFound {
		t.Errorf("an agent that took a person's name reads their draft: %v", err)
	}
	l.revokeToken("sam")
	if successor := l.issue("sam", api.Owner, skill.Confidential, "owner"); successor.ID == person.ID {
		t.Error("a revoked person's ID was used again")
	}
}

func TestAnAgentsSkillsWaitForItsNextToken(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	if err := l.activate(draftOf("notes", "text", skill.Public, "0 9 * * *")); err != nil {
		t.Fatal(err)
	}
	unassigned := func() bool {
		summary, _ := l.Summary(theOwner, "notes", "")
		timetables, _ := l.Timetables(theOwner)
		if summary.Unassigned != timetables[0].Unassigned {
			t.Error("the skill and its triggers disagree")
		}
		return summary.Unassigned
	}
	l.revokeToken("high")
	if !unassigned() {
		t.Error("the skill still goes to a revoked agent")
	}
	delivery, err := l.Delivery(l.issue("high", api.Agent, skill.Public, "owner"), "")
	if len(delivery.Active) != 1 || unassigned() {
		t.Errorf("the new token receives %+v, %v", delivery, err)
	}
}

func TestRevokingAnImporterWithdrawsNothing(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	if err := l.activate(draftOf("notes", "old", skill.Public)); err != nil {
		t.Fatal(err)
	}
	l.add("notes", &events.SkillRevoked{Decision: events.Decision{ID: "revoke", Digest: l.Skill("notes").Active.Digest}})
	if _, err := l.on("notes")(l.submit(l.issue("importer", api.Owner, skill.Public, "owner"), draftOf("notes", "imported", skill.Public))); err != nil {
		t.Fatal(err)
	}
	l.revokeToken("importer")
	if delivery, err := l.Delivery(highAgent, ""); len(delivery.Withdrawn) > 0 || err != nil {
		t.Errorf("got %+v, %v", delivery, err)
	}
}

func TestARevocationNamesOneTokenAndWhatItIssued(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	shown := l.issue("first", api.Owner, skill.Public, "owner")
	l.issue("middle", api.Owner, skill.Public, "first")
	l.issue("last", api.Owner, skill.Public, "middle")
	l.issue("last", api.Owner, skill.Public, "last")
	l.revokeToken("middle")
	current := l.issue("first", api.Owner, skill.Public, "first")
	if _, err := l.RevokeToken(theOwner, "first", shown.Credential); api.CodeOf(err) != api.Conflict {
		t.Errorf("a stale revocation gave %v", err)
	}
	if data, err := l.on(events.Server)(l.RevokeToken(theOwner, "first", current.Credential)); data == nil {
		t.Fatal(err)
	}
	if issued := l.Revocation("first").Issued; len(issued) != 1 || issued[0].Name != "last" || issued[0].RevokedIssuer != "middle" {
		t.Errorf("issued %+v", issued)
	}
}

func TestANewSignInCodeEndsTheOneBefore(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	issue := func() string {
		l.add(events.Server, &events.CodeIssued{Expires: l.now.Add(time.Minute)})
		return l.records[len(l.records)-1].SecretHash
	}
	older, newer := issue(), issue()
	if data, _ := l.UseCode(older, "", l.now); data != nil {
		t.Error("the older code works")
	}
	for _, works := range []bool{true, false} {
		if data, err := l.on(events.Server)(l.UseCode(newer, "", l.now)); (data != nil) != works {
			t.Errorf("the newer code gave %v, %v", data, err)
		}
	}
}

func TestAnUnconfinedSkillCountsAsItsAgentsLevel(t *testing.T) {
	t.Parallel()
	l := newMemoryLog()
	junior := l.issue("junior", api.Owner, skill.Public, "owner")
	d := draftOf("notes", "text", skill.Public)
	if err := l.activate(d); err != nil {
		t.Fatal(err)
	}
	unconfine := l.Skill("notes").Active.Decide(api.Approve)
	unconfine.Unconfined = true
	if _, err := l.Decide(junior, "notes", unconfine); api.CodeOf(err) != api.Forbidden {
		t.Errorf("unconfining gave %v", err)
	}
	if data, err := l.on("notes")(l.Decide(theOwner, "notes", unconfine)); data == nil {
		t.Fatal(err)
	}
	for action, want := range map[*lifecycle.Action]api.Code{
		&lifecycle.Trigger: api.Forbidden, &lifecycle.ReadRunOutput: api.Forbidden, &lifecycle.Share: api.Forbidden, &lifecycle.Refuse: "",
	} {
		if err := l.Authorize(junior, *action, lifecycle.Target{Skill: "notes", Digest: d.Digest}); api.CodeOf(err) != want {
			t.Errorf("%v gave %v", *action, err)
		}
	}
}
