package pages_test

import (
	"strings"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

func eraseALeak(b *browser) {
	t, s := b.serve(testenv.Options{})
	leak := s.Submit(s.Agent(), testenv.Skill("job", "", "Log in with hunter2."))
	s.Approve("job")
	b.navigate("/skills/job")
	b.wantText("#files", "hunter2") // The gateway has now cached the files.
	b.count("#erase", 0)
	clean := s.Submit(s.Agent(), testenv.Skill("job", "", "Log in."))
	s.Approve("job")

	b.navigate("/skills/job?digest=" + leak.Digest)
	b.click("#erase")
	b.wantText("#remaining", "job, version 2")
	b.wantText("#beyond", "Earlier backups")
	b.count("[name=which]", 0) // The other version is active.
	b.fill("#erase textarea", "It held a <b>password</b>.")
	b.click("#erase button")
	b.waitFor("document.querySelector('[name=confirmed]:invalid')")
	b.click("[name=confirmed]")
	b.click("#erase button")
	b.wantText("#erasure", "It held a <b>password</b>.")
	b.wantText("#history", "Erased version 1 by owner")

	for _, path := range []string{
		"", "/erase?digest=" + leak.Digest, "/file?path=SKILL.md&digest=" + leak.Digest,
		"/change?path=SKILL.md&digest=" + clean.Digest + "&from=" + leak.Digest,
	} {
		b.navigate("/skills/job" + path)
		b.wantText(".bar", "Sign out")
		if strings.Contains(b.eval("document.documentElement.outerHTML"), "hunter2") {
			t.Errorf("%s still shows the password", path)
		}
	}
}
