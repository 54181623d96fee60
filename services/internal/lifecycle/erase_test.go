package lifecycle_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// refolded folds the log as the store does, less the positions that are deleted.
func (l *memoryLog) refolded(deleted ...uint64) *lifecycle.State {
	s, tombstones := lifecycle.NewState(), &lifecycle.Tombstones{}
	for _, r := range l.records {
		tombstones = tombstones.With(r.Event)
	}
	for _, r := range l.records {
		stub, gone := tombstones.Next(r.Position-1, r.Position), slices.Contains(deleted, r.Position)
		if stub != nil && (gone || tombstones.Covers(r.Event)) {
			s.Apply(stub.Record)
		} else if !gone {
			s.Apply(r)
		}
	}
	s.ApplyMissing(uint64(len(l.records)))
	return s
}

// addTombstone covers every erased version's events, and returns their positions.
func (l *memoryLog) addTombstone() (positions []uint64) {
	tombstone := &events.LogErased{}
	for _, r := range l.records {
		if stub, hasText, _ := lifecycle.NewStub(r); hasText && l.IsErased(r.Event) {
			tombstone.Stubs, positions = append(tombstone.Stubs, stub), append(positions, r.Position)
		}
	}
	l.add(events.Server, tombstone)
	l.State = l.refolded()
	return positions
}

// eraseVersion erases a version of job as the owner, and adds the tombstone.
func (l *memoryLog) eraseVersion(t *testing.T, digest string) []uint64 {
	testenv.Must(l.on("job")(l.Erase(theOwner, "job", api.Erasure{Digest: digest, Reason: "A leak."})))(t)
	return l.addTombstone()
}

// erase is a step of the property test.
func (m *machine) erase(t *rapid.T) {
	by, name := anyToken.Draw(t, "by"), anyName.Draw(t, "name")
	book := m.ledgers[name]
	if book == nil || rapid.IntRange(0, 3).Draw(t, "seldom") != 3 {
		return
	}
	digest := rapid.SampledFrom(m.Skill(name).Versions).Draw(t, "version").Digest
	data, err := m.Erase(by, name, api.Erasure{Digest: digest, Reason: "A leak."})
	if want := by.Role == api.Owner && digest != book.active && !book.erased[digest]; (data != nil) != want {
		t.Fatalf("%s erasing %s gave %v, %v", by.Name, digest, data, err)
	}
	if m.judge(t, by, name)(data, err); data == nil {
		return
	}
	// The state that folded the originals differs from the new one by the text alone.
	original, positions := m.State, m.addTombstone()
	if diff := diffOf(m.answers(original, false), m.answers(m.State, false)); diff != "" {
		t.Fatalf("the tombstone changed more than the erased text:\n%s", diff)
	}
	if shown, _, _ := m.Show(theOwner, name, digest, m.now); shown.Version.Manifest.Description != "" || len(shown.Version.Grant) > 0 {
		t.Fatalf("text is left in %+v", shown.Version)
	}
	// However far the deletion has got, a process that starts agrees.
	some := rapid.SliceOfDistinct(rapid.SampledFrom(positions), rapid.ID).Draw(t, "deleted")
	for _, deleted := range [][]uint64{some, positions} {
		rebuilt := m.refolded(deleted...)
		if diff := diffOf(m.answers(m.State, true), m.answers(rebuilt, true)); diff != "" || rebuilt.Held() != nil || len(rebuilt.Damaged()) > 0 {
			t.Fatalf("without %v: held %v, damaged %v\n%s", deleted, rebuilt.Held(), rebuilt.Damaged(), diff)
		}
	}
	if lost := rapid.Uint64Range(1, m.Position()).Draw(t, "lost"); !slices.Contains(positions, lost) {
		if s := m.refolded(append(positions, lost)...); s.Held() == nil && len(s.Damaged()) == 0 {
			t.Fatalf("the loss of position %d went unseen", lost)
		}
	}
}

// answers is what a state tells an owner and the agents.
type answers struct {
	Details    map[string]api.Detail
	Runs       map[string][]api.Run
	Deliveries []api.Delivery
}

func (m *machine) answers(s *lifecycle.State, withErasedText bool) answers {
	all := answers{Details: map[string]api.Detail{}, Runs: map[string][]api.Run{}}
	for name, book := range m.ledgers {
		detail, _, _ := show(s, theOwner, name, "", m.now)
		if !withErasedText {
			book.blankErased(&detail)
		}
		all.Details[name] = detail
		all.Runs[name], _ = s.Runs(theOwner, name)
	}
	for _, agent := range []lifecycle.Principal{highAgent, lowAgent} {
		delivery, _ := deliver(s, agent, "")
		all.Deliveries = append(all.Deliveries, delivery)
	}
	return all
}

func (book *ledger) blankErased(d *api.Detail) {
	blank := func(v *api.Version) {
		if book.erased[v.Digest] {
			v.Manifest, v.Grant, v.Accepted, v.Unconfined = events.Manifest{Ceiling: v.Manifest.Ceiling}, nil, nil, false
		}
	}
	if blank(&d.Version); book.erased[d.Digest] {
		d.Description, d.Grant, d.NextRuns = "", nil, nil
	}
	for i := range d.Versions {
		blank(&d.Versions[i])
	}
	for i, entry := range d.History {
		if book.erased[entry.Digest] {
			d.History[i].Note = ""
		}
	}
}

// enterErasure fails on any event that an erased version must not have.
func (book *ledger) enterErasure(t *rapid.T, e events.Event) {
	digest := events.DigestOf(e.Data)
	if book.erased[digest] {
		t.Fatalf("appended %s about the erased %s", e.Type, digest)
	}
	if _, ok := e.Data.(*events.SkillErased); !ok {
		return
	}
	if book.erased == nil {
		book.erased = map[string]bool{}
	}
	book.erased[digest], book.overruled = true, true
	if book.waiting == digest {
		book.settle(digest)
	}
	if book.rejected == digest {
		book.rejected = ""
	}
}

// leakedAndRevoked has a rejected draft that holds a secret, and then a revoked version.
func leakedAndRevoked(t *testing.T) (l *memoryLog, leak lifecycle.Draft, revocation lifecycle.Record) {
	l, leak = newMemoryLog(), draftOf("job", "hunter2", skill.Public)
	testenv.Must(l.on("job")(l.submit(highAgent, leak)))(t)
	l.add("job", &events.SkillRejected{Decision: events.Decision{ID: "no", Digest: leak.Digest}, Reason: "It says hunter2."})
	other := draftOf("job", "other", skill.Public)
	if err := l.activate(other); err != nil {
		t.Fatal(err)
	}
	l.add("job", &events.SkillRevoked{Decision: events.Decision{ID: "stop", Digest: other.Digest}, Reason: "Stop."})
	return l, leak, l.records[len(l.records)-1]
}

func TestATombstoneCannotHideAnotherVersionsRevocation(t *testing.T) {
	for name, forge := range map[string]func(leak, revocation lifecycle.Record) (stub lifecycle.Record, deleted bool){
		"it is covered too": func(_, revocation lifecycle.Record) (lifecycle.Record, bool) { return revocation, true },
		"its position is given for another event": func(leak, revocation lifecycle.Record) (lifecycle.Record, bool) {
			leak.Position, leak.Revision = revocation.Position, revocation.Revision
			return leak, false
		},
		"it is deleted for a stub of no version": func(_, revocation lifecycle.Record) (lifecycle.Record, bool) {
			revocation.Data = &events.SkillShared{}
			revocation.Type = "dev.skillbus.SkillShared"
			return revocation, true
		},
		"it is deleted for a stub of the other version": func(_, revocation lifecycle.Record) (lifecycle.Record, bool) {
			revocation.Data = new(scanOf(events.DigestOf(revocation.Data), "rules"))
			revocation.Type = "dev.skillbus.SkillScanned"
			return revocation, true
		},
	} {
		t.Run(name, func(t *testing.T) {
			l, leak, revocation := leakedAndRevoked(t)
			deleted := l.eraseVersion(t, leak.Digest)
			forged, gone := forge(l.records[deleted[1]-1], revocation)
			stub, _, _ := lifecycle.NewStub(forged)
			l.add(events.Server, &events.LogErased{Stubs: []events.Stub{stub}})
			if gone {
				deleted = append(deleted, revocation.Position)
			}
			if delivery, _ := deliver(l.refolded(deleted...), highAgent, ""); len(delivery.Active) > 0 {
				t.Fatalf("delivered %v", delivery.Active)
			}
		})
	}
}

func TestErasedFilesDoNotComeBack(t *testing.T) {
	l, leak, _ := leakedAndRevoked(t)
	testenv.Must(l.on("team/job")(l.Submit(theOwner, "team/job", leak)))(t)
	plan := testenv.Must(l.PlanErasure(theOwner, "job", leak.Digest[:20]))(t)
	var remaining []string
	for _, v := range plan.Remaining {
		remaining = append(remaining, v.Name+" "+string(v.Standing))
	}
	if want := []string{"team/job pending", "job revoked"}; !slices.Equal(remaining, want) {
		t.Errorf("remaining: %v, want %v", remaining, want)
	}
	l.eraseVersion(t, leak.Digest)

	for _, name := range []string{"job", "elsewhere/job"} {
		if data, err := l.Submit(theOwner, name, leak); data != nil || !api.IsErased(err) {
			t.Errorf("submitting as %s gave %v, %v", name, data, err)
		}
	}
	leak.Watcher = true
	if data, err := l.submit(highAgent, leak); data != nil || err != nil {
		t.Errorf("a watcher got %v, %v", data, err)
	}
	if _, err := l.Decide(theOwner, "job", api.Decision{ID: "back", Verb: api.Approve, Digest: leak.Digest, Rollback: true}); !api.IsErased(err) {
		t.Errorf("a rollback gave %v", err)
	}
	if shown, _ := json.Marshal(testenv.Must(l.Delivery(highAgent, ""))(t).Withdrawn); string(shown) != `["job"]` {
		t.Errorf("withdrawn: %s", shown)
	}
	detail, _, _ := l.Show(theOwner, "job", leak.Digest, l.now)
	if shown, _ := json.Marshal(detail); strings.Contains(string(shown), "hunter2") || detail.Approvable {
		t.Errorf("an owner is shown %s", shown)
	}
}

func TestErasingAVersionKeepsTheEditsToOtherGrants(t *testing.T) {
	l, host := newMemoryLog(), events.Permission{Kind: events.GrantHost, Value: "api.example.com"}
	first, leak, last := draftOf("job", "one", skill.Public), draftOf("job", "hunter2", skill.Public), draftOf("job", "three", skill.Public)
	for _, d := range []lifecycle.Draft{first, leak, last} {
		testenv.Must(l.on("job")(l.submit(highAgent, d)))(t)
		l.add("job", new(scanOf(d.Digest, "rules")))
		decision := events.Decision{ID: d.Digest, Digest: d.Digest}
		l.add("job", &events.GrantPrepared{Decision: decision, Grant: []events.Permission{host}})
		l.add("job", &events.SkillApproved{Decision: decision})
	}
	l.add("job", &events.SkillRevoked{Decision: events.Decision{ID: "stop", Digest: last.Digest}, Reason: "Stop."})
	l.eraseVersion(t, leak.Digest)
	l.eraseVersion(t, last.Digest)

	next := draftOf("job", "four", skill.Public)
	next.Manifest.Domains = []string{host.Value}
	testenv.Must(l.on("job")(l.submit(highAgent, next)))(t)
	if detail, _, _ := l.Show(theOwner, "job", "", l.now); !slices.Equal(detail.Grant, []events.Permission{host}) {
		t.Fatalf("a stub passed for the removal of a host: the grant is %v", detail.Grant)
	}
}
