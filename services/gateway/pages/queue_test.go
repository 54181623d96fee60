package pages_test

import (
	"fmt"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func (b *browser) wantSelected(n int) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("document.readyState == 'complete' && document.querySelector('#ticked').textContent == '%d'", n))
}

func clearAQueueOfTwoPages(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("job-flagged", "category: Chores", testenv.Flagged))
	for i := range 102 {
		s.Submit(s.Agent(), testenv.Skill(fmt.Sprintf("job-%03d", i), "", "One."))
	}
	s.Submit(s.Agent(), testenv.Skill("other", "", "One."))
	b.navigate("/")
	b.wantText("#matches", "104 skills, newest first")
	b.click("[name=draft][value^=other]")
	b.click("[rel=next]")
	b.wantText("#rows", "job-flagged")
	b.click("[name=draft][value^=job-000]")
	b.wantSelected(2)
	b.reload()
	b.ticked("job-000")
	b.back("[rel=next]")
	b.ticked("other")
	b.wantSelected(2)
	b.click("#untick")

	// What arrives or changes is announced, moves no row, and is not among all that match.
	b.fill("[name=search]", "job")
	b.wantText("#matches", "103 skills")
	if got := b.eval("[...one('[name=category]').options].map(o => [o.text, o.selected])"); got != "Any category,true,chores (1),false" {
		t.Errorf("the categories are %s", got)
	}
	tops := "[...document.querySelectorAll('.skills li')].map(row => row.offsetTop)"
	before := b.eval(tops)
	s.Submit(s.Agent(), testenv.Skill("job-late", "", "One."))
	s.Submit(s.Agent(), testenv.Skill("job-101", "", "Text that nobody has read."))
	b.wantText("#newer", "Show 2 new")
	b.wantText(".gone", "job-101")
	if b.eval(tops) != before {
		t.Error("rows moved")
	}
	b.click("#tick-matches")
	b.wantSelected(102)
	b.click("#approve-ticked")
	for range 2 {
		b.wantText("#report", "You approved 101 drafts on ")
		b.wantText("#report", "1 because it has warnings")
		b.ticked("job-flagged")
		b.count(".skills li", 3)
		b.reload()
	}
	if n := len(s.Events("SkillApproved")); n != 101 {
		t.Errorf("%d were approved", n)
	}
	b.fill("#bulk-reason", "Too risky.")
	b.reload()
	b.click("#reject-ticked")
	b.wantText("#report", "You rejected 1 draft")
	if reason := testenv.Must(s.Owner().Show(t.Context(), "job-flagged", ""))(t).Reason; reason != "Too risky." {
		t.Errorf("the reason is %q", reason)
	}

	// "other" is next in the whole queue, but the search does not find it.
	b.wantText("#matches", "2 skills")
	b.click("#row-job-late .title a")
	b.click("#approve .primary")
	b.wantText("#next-draft", "Next draft")
	b.click("#next-draft")
	b.wantText("h1", "job-101")

	b.count("#publish-ticked", 0)
	s.NewToken("builder", api.Agent, skill.Public)
	b.navigate("/?status=approved&search=job-00")
	b.click("#tick-all")
	b.click("#publish-ticked")
	b.wantText("#report", "You published 10 skills")
}

func dismissTroubledRuns(b *browser) {
	t, s := b.serve(testenv.Options{})
	fail := func(name string) {
		run := testenv.Must(s.Owner().Trigger(t.Context(), name))(t)
		testenv.Must(s.Agent().Claim(t.Context(), run, api.Claim{Runner: "r", Seconds: 600}))(t)
		testenv.Must(s.Agent().Finish(t.Context(), run, api.Ending{Runner: "r", Outcome: events.Failed, Detail: "exit status 4"}))(t)
	}
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		s.Submit(s.Agent(), testenv.Skill(name, "", "One."))
		s.Approve(name)
		fail(name)
	}
	b.navigate("/")
	b.count("#troubled-runs li", 3)
	b.wantText("#troubled-runs [href='/runs?show=troubled']", "and 2 more")
	b.click(".dismiss")
	b.wantText("#dismiss-all", "Dismiss all 4")
	b.click("#dismiss-all")
	b.waitFor("document.querySelector('#rows') && !document.querySelector('#troubled-runs')")

	// Under the pointer a count may change, but no alert may push the row down.
	s.Submit(s.Agent(), testenv.Skill("draft", "", "One."))
	b.navigate("/")
	b.pointAt("#row-draft .description")
	s.Submit(s.Agent(), testenv.Skill("later", "", "One."))
	b.wantText("#tabs", "Waiting 2")
	fail("b")
	b.wantText("[data-notice]", "when you move the pointer away")
	b.count("#troubled-runs", 0)
	b.pointAt("h1")
	b.wantText("#troubled-runs", "exit status 4")
	b.count("#troubled-runs li", 1)
}
