package pages_test

import (
	"fmt"
	"strings"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// back presses Back, and waits for an element of the page before.
func (b *browser) back(selector string) {
	b.t.Helper()
	b.eval("setTimeout(() => history.back())")
	b.wantText(selector, "")
}

// forgetPage keeps the page out of the back-forward cache, so that Back loads
// it again and the browser tries to restore its forms. A page that has fetched
// something with no-store is not kept, which in real use takes a few seconds.
func (b *browser) forgetPage() {
	b.t.Helper()
	b.eval("fetchWithKey('/frame').then(answer => answer.text()).then(() => window.kept = true)")
	b.waitFor("window.kept")
}

// ticked waits until these drafts, and no others, are ticked.
func (b *browser) ticked(names string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("[...document.querySelectorAll('[name=draft]:checked')].map(box => box.value.split(' ')[0]).join(' ') == %q", names))
}

func goBackToARedraftedSkill(b *browser) {
	t, s := b.serve(testenv.Options{})
	// The queue's link, and an address that was typed.
	for name, open := range map[string]func(){
		"clicked": func() { b.navigate("/?search=clicked"); b.click("#rows .title a") },
		"typed":   func() { b.navigate("/skills/typed") },
	} {
		read := s.Submit(s.Agent(), testenv.Skill(name, "", "The text that was read."))
		open()
		b.wantText("#approve button", "Approve version 1")
		if address := b.eval("decodeURIComponent(location.href)"); !strings.Contains(address, read.Digest) {
			t.Fatalf("%s does not name the digest", address)
		}
		b.forgetPage()
		b.click("#files .views a")
		b.wantText("h1.path", "SKILL.md")
		s.Submit(s.Agent(), testenv.Skill(name, "", "Text that nobody has read."))
		b.back("#approve")
		b.wantText("[role=alert]", "This page is stale")
		b.wantText("#files", "The text that was read.")
		b.waitFor("!window.kept")
		b.click("#approve button")
		if b.eval("approve.checkValidity()") != "false" || len(s.Events("SkillApproved")) > 0 {
			t.Fatal("one click on a stale page approves")
		}
	}
	b.click("[name=rollback]")
	b.click("#approve button")
	b.wantText("h1", "active")
	b.wantText("#files", "The text that was read.")
}

func goBackToATickedQueue(b *browser) {
	t, s := b.serve(testenv.Options{})
	for _, name := range []string{"job-a", "job-b", "job-c", "job-d", "other"} {
		s.Submit(s.Agent(), testenv.Skill(name, "", "One."))
	}
	b.navigate("/")
	b.fill("[name=search]", "job")
	b.waitFor("document.querySelectorAll('.skills li').length == 4")
	for _, name := range []string{"job-a", "job-b", "job-c"} {
		b.click("[name=draft][value^=" + name + "]")
	}
	b.forgetPage()
	b.click("#row-job-a .title a")
	b.click("#reject summary")
	b.fill("[name=reason]", "No.")
	b.click("#reject button")
	b.wantText("[role=status]", "Rejected")
	s.Submit(s.Agent(), testenv.Skill("job-c", "", "Text that nobody has read."))
	b.eval("setTimeout(() => history.go(-2))")
	b.waitFor("!window.kept && document.readyState == 'complete' && document.querySelectorAll('.skills li:not(.gone)').length == 2")
	b.wantText("#newer", "Show 1 new")
	b.wantSelected(1)
	b.ticked("job-b")
	b.click("#approve-ticked")
	b.wantText("#report", "You approved 1 draft")
	if approvals := s.Events("SkillApproved"); len(approvals) != 1 || approvals[0].Subject != "job-b" {
		t.Errorf("the log holds %v", approvals)
	}
}

// Here the browser may keep the pages alive, and show them again as they were.
func goBackToKeptPages(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("alpha", "", "One."))
	s.Submit(s.Agent(), testenv.Skill("beta", "", "One."))
	b.navigate("/")
	b.click("#tick-all")
	b.click("#row-alpha .title a")
	b.click("#files .views a")
	b.wantText("h1.path", "SKILL.md")
	s.Submit(s.Agent(), testenv.Skill("alpha", "", "Text that nobody has read."))
	b.back("#approve")
	b.wantText("[role=alert]", "This page is stale")
	b.back("#rows")
	b.ticked("beta")
	b.reload()
	b.count("[value^=alpha]:checked", 0)
	if approvals := s.Events("SkillApproved"); len(approvals) > 0 {
		t.Errorf("the log holds %v", approvals)
	}
}

func goBackToAConfirmation(b *browser) {
	_, s := b.serve(testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("job", "", "One."))
	b.navigate("/skills/job")
	b.click("#approve button")
	b.wantText("[role=status]", "Approved.")
	b.forgetPage()
	b.click(".crumbs a")
	b.wantText("#rows", "Nothing is waiting")
	s.Revoke("job")
	b.back("#decide")
	b.wantText("h1", "revoked")
	b.count("[role=status]:not(#confirmation)", 0)
}
