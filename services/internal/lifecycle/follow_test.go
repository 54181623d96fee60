package lifecycle_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	followed   = "up/notes"
	followWait = 6 * time.Hour
)

// upstream is a source that "lead" follows. Its skill's first version is approved,
// with a host and a warning.
type upstream struct {
	*memoryLog
	t    *testing.T
	lead lifecycle.Principal
}

// update is a version, and what its scan finds.
type update struct {
	lifecycle.Draft
	scan events.SkillScanned
}

func updateOf(content string) update {
	u := update{Draft: draftOf("notes", content, skill.Internal)}
	u.Manifest.Tools, u.scan = []string{"exec"}, scanOf(u.Digest, "rules", "old-warning")
	u.scan.Usage.Hosts = []events.Use{{Name: "old.example.com"}}
	return u
}

func newUpstream(t *testing.T) upstream {
	u := upstream{memoryLog: newMemoryLog(), t: t}
	u.lead = u.issue("lead", api.Owner, skill.Confidential, "owner")
	u.add(events.Server, &events.ScannerConfigured{Rules: "rules"})
	u.follow("https://example.com/a.git")
	u.push(updateOf("A"))
	u.wantReasons(api.FirstVersion)
	u.decide(api.Approve, updateOf("A"))
	return u
}

func (u upstream) follow(url string) {
	u.add(events.Server, &events.SourceAdded{
		Scope: "up", Repository: events.Repository{URL: url}, Agent: highAgent.Name, Ceiling: "CONFIDENTIAL",
		FollowSeconds: new(int64(followWait.Seconds())), By: u.lead.Name,
	})
}

// pull takes a new commit with these drafts through the rules, and scans nothing.
func (l *memoryLog) pull(record func(about string) func(events.Data, error), drafts ...lifecycle.Draft) {
	const scope = "up"
	p := lifecycle.Pull{Scope: scope, Commit: fmt.Sprint("c", len(l.records)), Position: l.Source(scope).Pull}
	record(events.Server)(l.BeginPull(p, false))
	p.Position = l.Source(scope).Pull
	for _, d := range drafts {
		record(skill.JoinName(scope, d.Manifest.Name))(l.PullSkill(p, ".", d))
	}
	record(events.Server)(l.FinishPull(p, len(drafts), nil, 0))
}

func (u upstream) record(about string) func(events.Data, error) {
	return func(data events.Data, err error) { testenv.Must(u.on(about)(data, err))(u.t) }
}

func (u upstream) push(version update) {
	u.pull(u.record, version.Draft)
	u.record(followed)(u.RecordScan(followed, version.scan))
}

func (u upstream) decide(verb api.Verb, version update, add ...events.Permission) {
	v := u.Skill(followed).Version(version.Digest)
	d := v.Decide(verb)
	d.Accept, d.Rollback, d.Reason, d.Add = v.WarningIDs(), v.Rollback, "No.", add
	for range 2 {
		u.record(followed)(u.Decide(theOwner, followed, d))
	}
}

// after lets time pass and the rule act, and returns its approval or nil.
func (u *upstream) after(wait time.Duration) (approval *events.SkillApproved) {
	u.now = u.now.Add(wait)
	u.record(events.Server)(u.Confirm(followed, u.now))
	for {
		data := testenv.Must(u.on(followed)(u.ApproveByRule(followed, u.now)))(u.t)
		if data == nil {
			return approval
		}
		if approval != nil {
			u.t.Fatalf("the rule went on after its approval: %+v", data)
		}
		approval, _ = data.(*events.SkillApproved)
	}
}

func (u upstream) wantReasons(want ...api.FollowReason) {
	u.t.Helper()
	if got := u.Following(followed); got == nil || !slices.Equal(got.Reasons, want) {
		u.t.Fatalf("got %+v, want the reasons %v", got, want)
	}
}

func TestAnUpdateThatAsksForNothingNewPassesUnderTheSameGrant(t *testing.T) {
	u := newUpstream(t)
	u.decide(api.ChangeGrant, updateOf("A"), events.Permission{Kind: events.GrantHost, Value: "x.example.com"}, events.Permission{Kind: events.GrantUnconfined})
	grant := u.Skill(followed).Active.Grant
	u.now = u.now.Add(48 * time.Hour)
	b := updateOf("B")
	b.scan.Findings = append(b.scan.Findings, events.Finding{ID: "a note", Severity: "medium"})
	u.push(b)
	if got := u.Queue(); got != (api.Queue{Pending: 1, ByRule: 1}) {
		t.Errorf("the queue is %+v, though nobody need act", got)
	}
	if got := u.after(followWait - time.Second); got != nil {
		t.Fatalf("approved early: %+v", got)
	}
	got, active := u.after(time.Second), u.Skill(followed).Active
	want := &events.FollowRule{
		Source: "up", SetBy: "lead", Principal: u.lead.ID, WaitSeconds: 6 * 3600, Baseline: updateOf("A").Digest, Commit: active.Origin.Commit,
	}
	if got == nil || got.By != "follow:up" || !cmp.Equal(got.Rule, want) || active.Digest != b.Digest || !slices.Equal(active.Grant, grant) {
		t.Fatalf("got %+v, and %+v is active", got, active.Version)
	}
}

func TestWhatWaitsForAPerson(t *testing.T) {
	seen := []events.Use{{Name: "new"}}
	grant := func(kind events.PermissionKind, value string) func(upstream, *update) {
		return func(u upstream, _ *update) {
			u.decide(api.ChangeGrant, updateOf("A"), events.Permission{Kind: kind, Value: value})
		}
	}
	// acceptedTwice makes the active version and the update share a flaw.
	acceptedTwice := func(flaw func(*events.SkillScanned)) func(upstream, *update) {
		return func(u upstream, next *update) {
			first := updateOf("flawed")
			flaw(&first.scan)
			u.push(first)
			u.decide(api.Approve, first)
			flaw(&next.scan)
		}
	}
	for reason, changes := range map[api.FollowReason][]func(upstream, *update){
		api.NewWarning: {
			func(_ upstream, v *update) { v.scan.Findings[0].ID = "the same rule at new text" },
			func(u upstream, v *update) { // Nobody accepted what a rescan found in the active version.
				u.add(events.Server, &events.ScannerConfigured{Rules: "newer"})
				v.scan.Rules, v.scan.Findings[0].ID = "newer", "found later"
				rescan := v.scan
				rescan.Digest = updateOf("A").Digest
				u.add(followed, &rescan)
			},
		},
		api.NewFact: {
			func(_ upstream, v *update) { v.scan.Usage.Hosts = seen },
			func(_ upstream, v *update) { v.scan.Usage.Tools = seen },
			func(_ upstream, v *update) { v.scan.Usage.Recipients = seen },
			func(_ upstream, v *update) { v.scan.Usage.PrivateData = seen },
			func(_ upstream, v *update) { v.scan.Usage.OutsideCode = seen },
			func(u upstream, _ *update) { // What the rule has let go cannot come back.
				without := updateOf("without the host")
				without.scan.Usage.Hosts = nil
				u.push(without)
				u.after(followWait)
			},
		},
		api.NotFullyScanned: {
			acceptedTwice(func(scan *events.SkillScanned) { scan.Rules = "" }),
			acceptedTwice(func(scan *events.SkillScanned) { scan.Findings[0].Rule = "unreadable" }),
			acceptedTwice(func(scan *events.SkillScanned) { scan.FindingCount = 1000 }),
		},
		api.ChangedDeclaration: {
			func(_ upstream, v *update) { v.Manifest.Ceiling = skill.Public },
			func(_ upstream, v *update) { v.Manifest.Tools = nil },
			func(_ upstream, v *update) { v.Manifest.Domains = []string{"old.example.com"} },
			func(_ upstream, v *update) { v.Manifest.Triggers = []skill.Trigger{{Cron: "0 9 * * *"}} },
		},
		api.ChangedUnasked: {func(_ upstream, v *update) { v.scan.Unasked = "sha256:1" }},
		api.SecretOrFolder: {grant(events.GrantSecret, "KEY"), grant(events.GrantRead, "/srv/a"), grant(events.GrantWrite, "/srv/a")},
		api.Overruled: {
			func(u upstream, _ *update) { u.decide(api.Revoke, updateOf("A")) },
			func(u upstream, _ *update) {
				u.push(updateOf("bad"))
				u.decide(api.Reject, updateOf("bad"))
				u.decide(api.ChangeGrant, updateOf("A"), events.Permission{Kind: events.GrantTool, Value: "browser"})
			},
			func(u upstream, _ *update) { // A person rolled back.
				u.push(updateOf("bad"))
				u.after(followWait)
				u.decide(api.Approve, updateOf("A"))
			},
			func(u upstream, v *update) { // The repository goes back to what was rejected.
				u.push(*v)
				u.decide(api.Reject, *v)
				u.push(updateOf("good"))
				u.decide(api.Approve, updateOf("good"))
			},
		},
		api.FirstVersion: {func(u upstream, _ *update) {
			u.add(events.Server, &events.SourceRemoved{Scope: "up"})
			u.follow("https://example.com/another.git")
		}},
		api.FollowerLostRight: {
			func(u upstream, _ *update) { u.revokeToken("lead") },
			func(u upstream, _ *update) { u.issue("lead", api.Owner, skill.Public, "owner") },
			func(u upstream, _ *update) { // The name is now another person's.
				u.revokeToken("lead")
				u.issue("lead", api.Owner, skill.Confidential, "owner")
			},
			func(u upstream, _ *update) { // Unconfined needs the agent's ceiling.
				grant(events.GrantUnconfined, "")(u, nil)
				u.issue("lead", api.Owner, skill.Internal, "owner")
			},
		},
	} {
		for i, change := range changes {
			t.Run(fmt.Sprint(reason, i), func(t *testing.T) {
				u, next := newUpstream(t), updateOf("B")
				change(u, &next)
				u.push(next)
				u.wantReasons(reason)
				if got := u.after(10 * followWait); got != nil {
					t.Fatalf("approved %+v", got)
				}
			})
		}
	}
}

func TestTheRuleWaitsOutWhatPasses(t *testing.T) {
	b := updateOf("B")
	opinion := func(failed bool) func(upstream) {
		return func(u upstream) {
			u.add(followed, &events.OpinionRecorded{Digest: b.Digest, Model: "m", Failed: failed})
		}
	}
	server := func(data events.Data) func(upstream) { return func(u upstream) { u.add(events.Server, data) } }
	rescan := func(v update) func(upstream) {
		v.scan.Rules = "newer"
		return func(u upstream) { u.add(followed, &v.scan) }
	}
	for name, steps := range map[string][]func(upstream){
		"a second opinion": {server(&events.OpinionConfigured{Model: "m"}), opinion(true), opinion(false)},
		"new rules":        {server(&events.ScannerConfigured{Rules: "newer"}), rescan(b), rescan(updateOf("A"))},
		"a failing source": {server(&events.SourceFailed{Scope: "up", Error: "down"}), server(&events.SourcePulled{Scope: "up", Commit: "c"})},
		"a pull under way": {server(&events.SourceFetched{Scope: "up", Commit: "c"}), server(&events.SourcePulled{Scope: "up", Commit: "c"})},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUpstream(t)
			u.push(b)
			for i, step := range steps {
				step(u)
				if got := u.after(followWait); (got != nil) != (i == len(steps)-1) {
					t.Fatalf("after step %d the rule gave %+v", i, got)
				}
			}
		})
	}
}

func TestARejectionThatARestoreLostIsNotOverruled(t *testing.T) {
	u := newUpstream(t)
	u.push(updateOf("in the backup"))
	u.add(events.Server, &events.LogRestored{})
	u.wantReasons(api.HeldBack)
	u.add(events.Server, &events.GateResumed{})
	u.wantReasons(api.HeldBack)
	u.push(updateOf("pushed after the backup"))
	u.wantReasons(api.HeldBack)
	u.push(updateOf("built on that"))
	u.wantReasons(api.HeldBack)
	u.decide(api.Approve, updateOf("built on that"))
	u.push(updateOf("next"))
	if u.after(followWait) == nil {
		t.Fatal("the rule did not take up its work again")
	}
}

func TestOnlyWhatTheSourceStillHasPasses(t *testing.T) {
	u := newUpstream(t)
	began := u.now
	for i, content := range []string{"B", "C", "B", "D", "E"} {
		u.push(updateOf(content))
		if behind := u.Following(followed).BehindSince; behind.Equal(began) != (i > 2) {
			t.Errorf("after %d drafts it is behind since %v", i+1, behind)
		}
		if got := u.after(followWait - time.Minute); got != nil {
			t.Fatalf("approved %+v, before %s had waited", got, content)
		}
	}
	u.push(updateOf("A"))
	if got := u.after(followWait); got != nil {
		t.Fatalf("approved %+v, which the source took back", got)
	}
	for _, content := range []string{"B", "A"} {
		u.push(updateOf(content))
		if u.after(followWait-time.Minute) != nil || u.after(time.Minute) == nil || u.Skill(followed).Active.Digest != updateOf(content).Digest {
			t.Fatalf("%s did not pass after its own wait", content)
		}
	}
}

func TestADraftPassesOnlyIfItsSourceHadItAfterTheWait(t *testing.T) {
	u := newUpstream(t)
	u.push(updateOf("B"))
	early := u.now.Add(followWait - time.Second)
	u.now = u.now.Add(10 * followWait)
	u.record(events.Server)(u.Confirm(followed, early))
	if data, _ := u.ApproveByRule(followed, u.now); data != nil {
		t.Fatalf("approved %+v, though nobody has looked at the source since the wait ended", data)
	}
	if u.after(0) == nil {
		t.Fatal("it did not pass after a look")
	}
}

func TestNoSubmittedDraftPassesByRule(t *testing.T) {
	u := newUpstream(t)
	b := updateOf("B")
	u.push(b)
	// A draft can overtake the addition of a source, as the two have different subjects.
	u.add(followed, &events.SkillCreated{Digest: b.Digest, Author: highAgent.Name, Agent: highAgent.Name})
	u.add(followed, &b.scan)
	if got := u.after(followWait); got != nil || u.Following(followed) != nil {
		t.Fatalf("the rule took up an agent's draft: %+v", got)
	}
}

func TestOneDigestListsWhatPassedTogether(t *testing.T) {
	u := newUpstream(t)
	other := func(content string) lifecycle.Draft { return draftOf("other", content, skill.Public) }
	u.pull(u.record, other("A"))
	u.add("up/other", new(scanOf(other("A").Digest, "rules")))
	u.record("up/other")(u.Decide(theOwner, "up/other", u.Skill("up/other").Newest.Decide(api.Approve)))
	u.pull(u.record, other("B"))
	u.push(updateOf("B"))
	u.after(followWait)
	digestAfter := func(wait time.Duration) (names []string) {
		u.now = u.now.Add(wait)
		if digest, ok := testenv.Must(u.on(events.Server)(u.ApprovalDigest(events.Server, u.now)))(t).(*events.UpdatesApproved); ok {
			for _, update := range digest.Updates {
				names = append(names, update.Skill)
			}
		}
		return names
	}
	if got := digestAfter(time.Minute); got != nil {
		t.Fatalf("a digest of %v did not wait for the slow scan", got)
	}
	u.add("up/other", new(scanOf(other("B").Digest, "rules")))
	u.record("up/other")(u.ApproveByRule("up/other", u.now))
	if got, again := digestAfter(time.Minute), digestAfter(time.Hour); !slices.Equal(got, []string{followed, "up/other"}) || again != nil {
		t.Fatalf("the digests list %v and %v", got, again)
	}
}
