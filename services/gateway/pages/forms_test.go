package pages_test

import (
	"fmt"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// leave takes a step that ends the page, and waits for the next.
func (b *browser) leave(step func()) {
	b.t.Helper()
	b.eval(markOldPage)
	step()
	b.waitFor(newPageIsLoaded)
}

// reload sends the page's form again, if it came from one.
func (b *browser) reload() {
	b.t.Helper()
	b.leave(func() { b.must(b.driver().reload()) })
}

// unfinished waits until the page holds this much of a decision, all of it in sight.
func (b *browser) unfinished(accepted int, granted, note, reason string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("document.readyState == 'complete' && accepted.textContent == %d && all('[name=accept]:checked').length == %[1]d", accepted))
	b.granted(granted)
	for name, text := range map[string]string{"note": note, "reason": reason} {
		b.waitFor(fmt.Sprintf("(one('[name=%s]:is(details[open] *)')?.value ?? '') == %q", name, text))
	}
}

func keepAnUnfinishedDecision(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.NewToken("builder", api.Agent, skill.Public)
	first := s.Submit(s.Agent(), testenv.Skill("job", "", testenv.Flagged))
	b.navigate("/skills/job")
	b.click("[name=accept]")
	b.addToGrant("host", "example.com\r")
	b.granted("example.com")
	b.click(".add-note summary")
	b.fill("", "Read")
	b.click("#reject summary")
	b.fill("", "One\rTw")
	everything := func() { b.unfinished(1, "example.com", "Read", "One\nTw") }

	b.click("#warnings .finding a")
	b.wantText("h1.path", "SKILL.md")
	b.back("#approve")
	everything()
	b.reload()
	everything()
	b.leave(func() { b.click("#share") })
	b.wantText("#share", "Unshare")
	everything()

	// A refusal, and then a session that has ended.
	b.eval("one('#reject [name=digest]').value = 'sha256:' + '0'.repeat(64)")
	b.click("#reject button")
	b.click("#problem a")
	everything()
	b.eval("localStorage.setItem('key', 'lost')")
	b.click("#reject button")
	b.wantText("[role=alert]", "Nothing was done")
	b.fill("#token", testenv.OwnerToken+"\r")
	everything()

	// Another scan has none of the ticks, though its warning is the same.
	s.Stop()
	s.Config = quoteEverything
	s.Start()
	s.Await("SkillScanned", 2)
	b.navigate("/skills/job")
	b.unfinished(0, "example.com", "Read", "One\nTw")
	b.click("[name=accept]")

	// Another digest has only the reason.
	s.Submit(s.Agent(), testenv.Skill("job", "", testenv.Flagged+"\n\nAnd more."))
	b.navigate("/skills/job")
	b.unfinished(0, "", "", "One\nTw")
	b.fill("[name=reason]", "o")
	b.click("#reject button")
	if got := s.Await("SkillRejected", 1)[0].Data.(*events.SkillRejected).Reason; got != "One\nTwo" {
		t.Errorf("the reason is %q", got)
	}
	b.wantText("h1", "rejected")

	// The reason is gone once it is given. The first digest returns with a new scan.
	s.Submit(s.Agent(), testenv.Skill("job", "", testenv.Flagged))
	b.navigate("/skills/job?digest=" + first.Digest)
	b.unfinished(0, "example.com", "Read", "")
	b.click("[name=accept]")

	// Another person has nothing.
	b.signIn("/login", s.NewToken("next", api.Owner, skill.Public))
	b.navigate("/skills/job")
	b.unfinished(0, "", "", "")

	// The keyboard alone: the skip link, and then five controls.
	b.fill("", "\t\r")
	b.waitFor("document.activeElement.id == 'decide'")
	b.fill("", "\t\t\t\t")
	b.waitFor("document.activeElement.matches('#approve button')")
	b.fill("", "\t\rNo.\t\r")
	s.Await("SkillRejected", 2)
}
