package lifecycle_test

import (
	"flag"
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// TestRandomCommandsKeepThePromises drives the rules with commands from every
// kind of token, stale and repeated ones too. It judges them by the events
// alone, with a ledger that shares no code with the State.
func TestRandomCommandsKeepThePromises(t *testing.T) {
	seedRapid()
	appended := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		m := &machine{memoryLog: newMemoryLog(), ledgers: map[string]*ledger{}}
		m.follow(t)
		t.Repeat(map[string]func(*rapid.T){
			"follow": m.follow, "push": m.push, "apply the rule": m.applyRule, "erase": m.erase, "choose": m.choose,
			"submit": m.submit, "scan": m.scan, "look": m.look, "decide": m.decide, "hand over": m.handOver, "tick": m.tick, "": m.ifChanged(m.check),
		})
		m.check(t)
		m.checkRebuilt(t)
		for _, r := range m.records {
			appended[r.Data.Name()]++
			if approval, ok := r.Data.(*events.SkillApproved); ok && approval.Rule != nil {
				appended["approvals by rule"]++
			}
		}
	})
	for _, name := range []string{
		"SkillApproved", "SkillRejected", "SkillRevoked", "SkillShared", "SkillErased", "TriggerFired", "approvals by rule",
		"SkillUnpublished", "SkillAdded", "SkillRemoved",
	} {
		if appended[name] < 20 {
			t.Errorf("only %d of %s, so the commands prove little", appended[name], name)
		}
	}
}

// seedRapid makes every run the same, unless a flag says otherwise.
func seedRapid() {
	for name, value := range map[string]string{"rapid.seed": "7", "rapid.steps": "150", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
}

// diffOf is cmp.Diff, which is slow to find that two values are equal.
func diffOf[T any](want, got T) string {
	if reflect.DeepEqual(want, got) {
		return ""
	}
	return cmp.Diff(want, got)
}

// ifChanged skips a check after a command that appended nothing, as most do.
func (l *memoryLog) ifChanged(check func(*rapid.T)) func(*rapid.T) {
	checked := 0
	return func(t *rapid.T) {
		if len(l.records) > checked {
			checked = len(l.records)
			check(t)
		}
	}
}

var (
	anyName  = rapid.SampledFrom([]string{"a", "b", sourced})
	anyToken = rapid.SampledFrom([]lifecycle.Principal{theOwner, theOwner, highAgent, highAgent, lowAgent, auditor})
)

type machine struct {
	*memoryLog
	ledgers map[string]*ledger
	// seen are decisions that an owner prepared, and may send late or twice.
	seen []seenDecision
	// followSeconds is nil while the source is not followed.
	followSeconds *int64
}

type seenDecision struct {
	name string
	api.Decision
}

// ledger is what the events say of one skill.
type ledger struct {
	agent, newest, active string
	// waiting is the undecided draft, decided the version last decided on, and
	// rejected the newest version if it was rejected.
	waiting, decided, rejected string
	shared                     bool
	levels                     map[string]skill.Level
	scans                      map[string]events.Event
	turnedDown, erased         map[string]bool
	decisions                  map[string]bool
	dueAfter                   time.Time
	// submitted is the newest draft's event, and accepted the active version's warnings.
	submitted events.Event
	accepted  []events.Warning
	overruled bool
	// adders is nil unless the skill is published. authors is by digest.
	adders, approved map[string]bool
	authors          map[string]string
}

func (m *machine) submit(t *rapid.T) {
	by := anyToken.Draw(t, "by")
	d := draftOf(anyName.Draw(t, "name"), rapid.SampledFrom([]string{"x", "y"}).Draw(t, "content"),
		rapid.SampledFrom([]skill.Level{skill.Public, skill.Confidential, skill.Restricted}).Draw(t, "level"), "0 * * * *", "0 */2 * * *")
	d.Watcher = rapid.Bool().Draw(t, "watcher")
	m.judge(t, by, d.Manifest.Name)(m.Submit(by, d.Manifest.Name, d))
}

func (m *machine) scan(t *rapid.T) {
	for _, name := range slices.Sorted(maps.Keys(m.ledgers)) {
		warnings := rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"w1", "w2"}), 0, 2, rapid.ID).Draw(t, "warnings")
		scan := scanOf(m.ledgers[name].newest, rapid.SampledFrom([]string{"old", "new"}).Draw(t, "rules"), warnings...)
		if m.Skill(name).Version(scan.Digest).Scan == "" || rapid.IntRange(0, 4).Draw(t, "rescan") == 4 {
			m.judge(t, lifecycle.Principal{}, name)(m.RecordScan(name, scan))
		}
	}
}

func (m *machine) look(t *rapid.T) {
	name := anyName.Draw(t, "name")
	if detail, _, err := m.Show(theOwner, name, "", m.now); err == nil {
		v := rapid.SampledFrom(append(detail.Versions, detail.Version)).Draw(t, "version")
		d := v.Decide(rapid.SampledFrom([]api.Verb{api.Approve, api.Approve, api.Reject, api.Revoke}).Draw(t, "verb"))
		d.Reason, d.Rollback = "Because.", rapid.Bool().Draw(t, "rollback")
		d.Accept = v.WarningIDs()[rapid.IntRange(0, len(v.Warnings)).Draw(t, "unticked"):]
		m.seen = append(m.seen[max(0, len(m.seen)-2):], seenDecision{name, d})
	}
}

func (m *machine) decide(t *rapid.T) {
	for _, d := range m.seen {
		by := anyToken.Draw(t, "by")
		data, err := m.Decide(by, d.name, d.Decision)
		book := m.ledgers[d.name]
		if book.decisions[d.ID] && by.Role == api.Owner && (data != nil || err != nil || m.DecisionResult(by, d.name, d.Decision).Decision != d.ID) {
			t.Fatalf("a repeated decision gave %v, %v", data, err)
		}
		if approval, ok := data.(*events.SkillApproved); ok {
			book.judgeApproval(t, d.Decision, approval)
		}
		m.judge(t, by, d.name)(data, err)
	}
}

func (book *ledger) judgeApproval(t *rapid.T, asked api.Decision, approval *events.SkillApproved) {
	scan, scanned := book.scans[asked.Digest]
	if approval.Digest != asked.Digest || !scanned || scan.ID != asked.Scan {
		t.Fatalf("approved %+v for %+v, whose scan is %q", approval, asked, scan.ID)
	}
	for _, f := range scan.Data.(*events.SkillScanned).Findings {
		if !slices.Contains(asked.Accept, f.ID) || !slices.Contains(approval.Accepted, events.Warning{ID: f.ID}) {
			t.Fatalf("warning %s was not both accepted and recorded", f.ID)
		}
	}
	if !asked.Rollback && asked.Digest != book.active && (book.turnedDown[asked.Digest] || asked.Digest != book.newest) {
		t.Fatal("rolled back without being asked to")
	}
}

func (m *machine) handOver(t *rapid.T) {
	by, name := anyToken.Draw(t, "by"), anyName.Draw(t, "name")
	if rapid.Bool().Draw(t, "assign") {
		m.judge(t, by, name)(m.Assign(by, name, anyToken.Draw(t, "to").Name))
	} else {
		m.judge(t, by, name)(m.Share(by, name, rapid.Bool().Draw(t, "shared")))
	}
}

func (m *machine) choose(t *rapid.T) {
	owner, agent, name := anyToken.Draw(t, "owner"), anyToken.Draw(t, "agent"), anyName.Draw(t, "name")
	m.judge(t, owner, name)(m.Publish(owner, name, api.Publication{Published: rapid.IntRange(0, 3).Draw(t, "published") > 0}))
	m.judge(t, agent, name)(m.Choose(agent, name, api.Choice{Added: true}, m.now))
	m.judge(t, agent, name)(m.Choose(agent, name, api.Choice{Added: rapid.Bool().Draw(t, "kept")}, m.now))
}

func (m *machine) tick(t *rapid.T) {
	m.now = m.now.Add(time.Duration(rapid.IntRange(0, 900).Draw(t, "minutes")) * time.Minute)
	for _, name := range slices.Sorted(maps.Keys(m.ledgers)) {
		book := m.ledgers[name]
		awake := m.now.Hour() >= 7 && m.now.Hour() < 22
		due := book.active != "" && awake && m.now.Truncate(time.Hour).After(book.dueAfter)
		data, err := m.Fire(name, m.now)
		if (data != nil) != due {
			t.Fatalf("at %v, due is %v but Fire gave %+v", m.now, due, data)
		}
		m.judge(t, lifecycle.Principal{}, name)(data, err)
		if again, _ := m.Fire(name, m.now); again != nil {
			t.Fatal("a second scheduler fired too")
		}
	}
}

// judge returns a function that appends a rule's event and enters it in the ledger.
func (m *machine) judge(t *rapid.T, by lifecycle.Principal, name string) func(events.Data, error) {
	return func(data events.Data, err error) {
		if err != nil && !api.IsRefused(err) {
			t.Fatalf("not a refusal: %v", err)
		}
		if err != nil || data == nil {
			return
		}
		m.checkWaking(t, func() { m.add(name, data) })
		book := m.ledgers[name]
		if created, ok := data.(*events.SkillCreated); ok && book == nil {
			book = &ledger{agent: created.Agent, levels: map[string]skill.Level{}, scans: map[string]events.Event{}, turnedDown: map[string]bool{}, decisions: map[string]bool{}}
			book.approved, book.authors = map[string]bool{}, map[string]string{}
			m.ledgers[name] = book
		}
		book.enter(t, by, m.records[len(m.records)-1].Event)
	}
}

func (book *ledger) enter(t *rapid.T, by lifecycle.Principal, e events.Event) {
	book.enterErasure(t, e)
	switch data := e.Data.(type) {
	case *events.SkillCreated:
		level, _ := skill.ParseLevel(data.Manifest.Ceiling)
		isOutsider := by.Role == api.Agent && by.Name != book.agent && !book.shared
		// An adder is not told that a draft which it cannot see has the same files.
		isRepeat := data.Digest == book.newest && (!isOutsider || book.authors[data.Digest] == by.Name)
		if level > by.Ceiling || by.Role == api.Subscriber || isOutsider && !book.adders[by.Name] || isRepeat {
			t.Fatalf("%+v submitted %+v", by, data)
		}
		book.newest, book.levels[data.Digest] = data.Digest, level
		book.waiting, book.rejected, book.submitted = "", "", e
		if data.Digest != book.active {
			book.waiting, book.authors[data.Digest] = data.Digest, by.Name
			delete(book.scans, data.Digest)
		}
		return
	case *events.SkillScanned:
		if _, before := book.scans[data.Digest]; before != data.Rescan {
			t.Fatalf("scanned twice: %+v", data)
		}
		book.scans[data.Digest] = e
		return
	case *events.TriggerFired:
		if data.Digest != book.active || data.Agent != book.agent || !data.ScheduledFor.Equal(e.Time.Truncate(time.Hour)) {
			t.Fatalf("fired %+v at %v", data, e.Time)
		}
		book.dueAfter = data.ScheduledFor
		return
	case *events.SkillAdded:
		if book.adders == nil || book.active == "" || book.levels[book.active] > by.Ceiling || data.Agent != by.Name {
			t.Fatalf("%+v added what it was not offered", by)
		}
		book.adders[by.Name] = true
		return
	case *events.SkillRemoved:
		delete(book.adders, by.Name)
		return
	case *events.SkillPublished:
		book.adders = map[string]bool{}
	case *events.SkillUnpublished:
		book.adders = nil
	case *events.SkillApproved:
		if book.active != data.Digest {
			book.dueAfter, book.overruled = e.Time, data.Digest != book.newest
		}
		if data.Rule != nil && data.Digest == book.waiting && by.Role == "" {
			by.Role = api.Owner // applyRule has judged it.
		}
		book.accepted, book.approved[data.Digest] = data.Accepted, true
		book.active, book.turnedDown[data.Digest], book.decisions[data.ID] = data.Digest, false, true
		book.settle(data.Digest)
	case *events.SkillRejected:
		book.turnedDown[data.Digest], book.decisions[data.ID] = true, true
		book.settle(data.Digest)
		book.rejected, book.overruled = data.Digest, true
	case *events.SkillRevoked:
		book.active, book.turnedDown[data.Digest], book.decisions[data.ID] = "", true, true
		book.overruled = true
		book.settle(data.Digest)
	case *events.SkillShared:
		book.shared = true
	case *events.SkillUnshared:
		book.shared = false
	case *events.SkillAssigned:
		book.agent = data.Agent
	}
	if by.Role != api.Owner {
		t.Fatalf("%s appended %s", by.Name, e.Type)
	}
}

func (book *ledger) settle(digest string) {
	book.decided = digest
	if book.waiting == digest {
		book.waiting = ""
	}
	if book.rejected == digest {
		book.rejected = ""
	}
}

// checkStatus holds what an owner is told of a skill to the ledger.
func (m *machine) checkStatus(t *rapid.T, name string) {
	book := m.ledgers[name]
	status, digest, rejectedUpdate := api.Rejected, book.decided, ""
	if book.waiting != "" {
		status, digest = api.PendingApproval, book.waiting
	} else if book.active != "" {
		status, digest, rejectedUpdate = api.Approved, book.active, book.rejected
	}
	detail, _, _ := m.Show(theOwner, name, "", m.now)
	if detail.Status != status || detail.Digest != digest || detail.Version.Digest != digest {
		t.Fatalf("%s is %s %s, want %s %s", name, detail.Status, detail.Digest, status, digest)
	}
	if got := detail.RejectedUpdate; (got == nil) != (rejectedUpdate == "") || got != nil && got.Digest != rejectedUpdate {
		t.Fatalf("the rejected update of %s is %+v, want %q", name, got, rejectedUpdate)
	}
	page, _ := m.List(theOwner, api.Query{Status: status})
	if !slices.ContainsFunc(page.Skills, func(s api.Summary) bool { return reflect.DeepEqual(s, detail.Summary) }) {
		t.Fatalf("the list of %s lacks %+v", status, detail.Summary)
	}
	if want := book.agent == lowAgent.Name && book.levels[book.active] > lowAgent.Ceiling; detail.Withheld != want {
		t.Fatalf("%s is withheld from %s: %v, want %v", name, book.agent, detail.Withheld, want)
	}
}

// checkAgentsList holds what an agent is told to what it receives.
func (m *machine) checkAgentsList(t *rapid.T, agent lifecycle.Principal, receives []api.Delivered) {
	page, _ := m.List(agent, api.Query{})
	for _, s := range page.Skills {
		runs := slices.Contains(receives, api.Delivered{Name: s.Name, Digest: s.Digest})
		if (s.Status == api.Approved) != runs || s.Status == api.PendingApproval && m.ledgers[s.Name].waiting == "" {
			t.Fatalf("%s receives %v, and is told %+v", agent.Name, receives, s)
		}
	}
	for _, word := range []string{"x", "y"} {
		found, _ := m.List(agent, api.Query{Search: word})
		for _, s := range found.Skills {
			if s.Description != word {
				t.Fatalf("%s found %s by a description that it may not see", agent.Name, s.Name)
			}
		}
	}
}

// check holds what each caller is told and handed to the ledger.
func (m *machine) check(t *rapid.T) {
	for _, name := range slices.Sorted(maps.Keys(m.ledgers)) {
		m.checkStatus(t, name)
	}
	for _, agent := range []lifecycle.Principal{highAgent, lowAgent} {
		want := []api.Delivered{}
		for _, name := range slices.Sorted(maps.Keys(m.ledgers)) {
			book := m.ledgers[name]
			audience := book.shared || book.agent == agent.Name
			if (audience || book.adders[agent.Name]) && book.active != "" && book.levels[book.active] <= agent.Ceiling {
				want = append(want, api.Delivered{Name: name, Digest: book.active})
			}
			for digest, level := range book.levels {
				shown := audience || book.adders[agent.Name] && (book.approved[digest] || book.authors[digest] == agent.Name)
				if _, err := m.Summary(agent, name, digest); (err == nil) != (shown && level <= agent.Ceiling) {
					t.Fatalf("showing %s %v to %s gave %v", name, level, agent.Name, err)
				}
			}
		}
		if got, err := m.Delivery(agent, ""); err != nil || !slices.Equal(got.Active, want) {
			t.Fatalf("%s receives %v, %v; want %v", agent.Name, got.Active, err, want)
		}
		m.checkAgentsList(t, agent, want)
	}
}

func (m *machine) checkRebuilt(t *rapid.T) {
	rebuilt := m.refolded()
	for name := range m.ledgers {
		live, _, _ := m.Show(theOwner, name, "", m.now)
		again, _, _ := show(rebuilt, theOwner, name, "", m.now)
		if diff := diffOf(live, again); diff != "" || live.Damage != "" {
			t.Fatalf("a rebuilt state differs, or is damaged (%q):\n%s", live.Damage, diff)
		}
	}
}
