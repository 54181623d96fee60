package lifecycle_test

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// sourced is the one skill of the machine's source.
const sourced = "up/c"

// follow sets the source up anew, and mostly follows it.
func (m *machine) follow(t *rapid.T) {
	r := api.SourceRequest{Scope: "up", Repository: events.Repository{URL: "https://example.com/a.git"}, Agent: highAgent.Name}
	r.FollowSeconds = rapid.SampledFrom([]*int64{new(int64(0)), new(int64(0)), new(int64(6 * 3600)), nil}).Draw(t, "wait")
	by := theOwner
	if m.Source(r.Scope) != nil {
		by = anyToken.Draw(t, "by")
	}
	if data, _ := m.on(events.Server)(m.AddSource(by, r)); data != nil {
		if m.followSeconds = r.FollowSeconds; by.Role != api.Owner {
			t.Fatalf("%s set up a source", by.Name)
		}
	}
}

func (m *machine) push(t *rapid.T) {
	d := draftOf("c", rapid.SampledFrom([]string{"x", "y", "z"}).Draw(t, "content"),
		rapid.SampledFrom([]skill.Level{skill.Public, skill.Public, skill.Public, skill.Confidential}).Draw(t, "level"), "0 * * * *")
	m.pull(func(about string) func(events.Data, error) {
		if about == events.Server {
			return func(data events.Data, err error) { _, _ = m.on(about)(data, err) }
		}
		return m.judge(t, lifecycle.Principal{Ceiling: theOwner.Ceiling}, about)
	}, d)
	// Left to the other commands, few drafts would get as far as the rule.
	if rapid.Bool().Draw(t, "scanned") {
		m.judge(t, lifecycle.Principal{}, sourced)(m.RecordScan(sourced, scanOf(d.Digest, "new")))
		if m.ledgers[sourced].active == "" {
			m.judge(t, theOwner, sourced)(m.Decide(theOwner, sourced, m.Skill(sourced).Newest.Decide(api.Approve)))
		}
		m.applyRule(t)
	}
}

// applyRule holds the rule to the ledger both ways, for every skill.
func (m *machine) applyRule(t *rapid.T) {
	for _, name := range []string{"a", "b", sourced} {
		_, _ = m.on(events.Server)(m.Confirm(name, m.now))
		data, err := m.ApproveByRule(name, m.now)
		if want := m.ledgers[name].qualifies(m.followSeconds, m.now); (data != nil) != want {
			t.Fatalf("%s qualifies: %v, but the rule gave %+v", name, want, data)
		}
		m.judge(t, lifecycle.Principal{}, name)(data, err)
	}
}

// qualifies reports whether the waiting draft may become active without a person.
func (book *ledger) qualifies(followSeconds *int64, now time.Time) bool {
	if book == nil || followSeconds == nil || book.waiting == "" || book.active == "" || book.overruled || book.turnedDown[book.waiting] {
		return false
	}
	scan, scanned := book.scans[book.waiting]
	if !scanned || book.submitted.Data.(*events.SkillCreated).Origin == nil || book.levels[book.waiting] != book.levels[book.active] {
		return false
	}
	found := scan.Data.(*events.SkillScanned)
	if found.Rules != book.scans[book.active].Data.(*events.SkillScanned).Rules {
		return false
	}
	isNew := func(f events.Finding) bool { return !slices.Contains(book.accepted, events.Warning{ID: f.ID}) }
	waited := now.Sub(book.submitted.Time) >= time.Duration(*followSeconds)*time.Second
	return waited && !slices.ContainsFunc(found.Findings, isNew)
}
