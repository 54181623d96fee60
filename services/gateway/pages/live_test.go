package pages_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func (b *browser) pointAt(selector string) {
	b.t.Helper()
	b.eval(fmt.Sprintf("document.querySelector(%q).dispatchEvent(new PointerEvent('pointermove', {bubbles: true}))", selector))
}

func outliveAnOutcome(b *browser) {
	_, s := b.serve(testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("job", "", "One."))
	b.navigate("/skills/job")
	b.click("#approve button")
	b.wantText("#outcome", "Approved. Version 1 is active.")
	b.click(`.bar a[href="/runs"]`)
	b.wantText("#feed", "No runs yet")
	b.back("#decide")
	b.count("#outcome p", 0)

	// Nothing is offered for passing it on until there is another agent.
	b.count(`#audience section, .bar a[href="/fleet"]`, 0)
	s.NewToken("builder", api.Agent, skill.Public)
	b.reload()
	b.click("#share")
	b.wantText("#outcome", "job is shared with every agent.")
	b.reload()
	b.count("#outcome p", 0)

	b.click("#share")
	b.wantText("#outcome", "job is not shared")
	s.Revoke("job")
	b.wantText("#decide", "Approve version 1 again")
	b.wantText("#subject", "Revoked:")
	b.count("#outcome p, #approve .primary", 0)
}

func typeThroughARestart(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Activate("job", "One.")
	b.navigate("/skills/job")
	b.click("#revoke summary")
	b.fill("#revoke [name=reason]", "Half a thought")
	s.Kill()
	b.wantText("[data-notice]", "The server is not answering")
	b.click("#revoke button")
	s.Start()
	b.waitFor("!document.querySelector('[data-notice]:not([hidden])')")
	testenv.Must(s.Owner().Trigger(t.Context(), "job"))(t)
	b.wantText("#runs", "waiting")

	b.eval("fetch('/logout', {method: 'POST', body: new URLSearchParams({key: sessionKey()})})")
	b.wantText("[data-notice]", "You are signed out")
	b.inAnotherTab(func(tab *browser) { tab.signIn("/login", testenv.OwnerToken) })
	b.waitFor("!document.querySelector('[data-notice]:not([hidden])')")
	b.click("#revoke button")
	b.wantText("#subject", "Revoked: Half a thought")
}

func watchEveryPage(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Activate("tasks", "One.")
	b.navigate("/tokens")
	b.fill("#name", "half-typ")
	s.NewToken("newcomer", api.Agent, skill.Public)
	b.wantText("#tokens", "newcomer")

	b.pointAt("form[action='/tokens/newcomer/revoke'] button")
	s.NewToken("another", api.Agent, skill.Public)
	b.wantText("[data-notice]", "when you move the pointer away")
	b.count("form[action='/tokens/another/revoke']", 0)
	b.pointAt("h1")
	b.wantText("#tokens", "another")
	if typed := b.eval("document.activeElement.value"); typed != "half-typ" {
		t.Errorf("the field in focus holds %q", typed)
	}

	b.navigate("/activity")
	s.NewToken("third", api.Agent, skill.Public)
	b.wantText("#rows", "third")

	b.navigate("/schedule")
	b.wantText("#list", "Nothing is scheduled")
	s.Submit(s.Agent(), testenv.Skill("morning", "triggers: [{cron: '25 7 * * *'}]", "One."))
	s.Approve("morning")
	b.wantText(".week", "07:25 morning")

	run := runOnce(t, s, api.Ending{Outcome: events.Failed})
	b.navigate("/skills/tasks/runs/" + run.ID)
	b.click("#run-again")
	b.wantText("h1", "waiting")
	b.click(".crumbs a:last-child")
	b.wantText("#runs", "waiting")
	finishRun(t, s, api.Ending{Outcome: events.Succeeded})
	b.wantText("#runs", "succeeded")
	b.back("#run")
	b.wantText("h1", "succeeded")
}

func TestNoAddressMakesAPageSayWhatIsFalse(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	owner, other := newHTTPClient(s), newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	other.signIn("token", testenv.OwnerToken)
	owner.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	s.Submit(s.Agent(), testenv.Skill("job", "", "One."))
	d := testenv.Must(s.Owner().Show(t.Context(), "job", ""))(t)
	address := owner.send("/skills/job/decisions", url.Values{
		"key": {owner.key}, "id": {"1"}, "verb": {"approve"}, "digest": {d.Digest}, "scan": {d.Version.Scan}, "revision": {fmt.Sprint(d.Revision)},
	}).header.Get("Location")
	confirms := func(c *httpClient, path string) bool {
		_, after, _ := strings.Cut(c.send(path, nil).body, `id="outcome"`)
		region, _, _ := strings.Cut(after, "</div>")
		return strings.Contains(region, "<p")
	}
	if !confirms(owner, address) || confirms(other, address) {
		t.Errorf("%s should confirm to its own session alone", address)
	}
	for _, path := range []string{"/?done=approve", "/?done=resume", "/?done=resume+++x", strings.Replace(address, "done=approve", "done=share", 1)} {
		if confirms(owner, path) {
			t.Errorf("%s confirms something", path)
		}
	}
	s.Revoke("job")
	if confirms(owner, address) {
		t.Error("a revoked version is said to be approved")
	}
}

func TestALongPastIsCountedAndReachable(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	owner := newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	first := s.Submit(s.Agent(), testenv.Skill("job", "", "Version 1."))
	s.Approve("job")
	replaced := s.Submit(s.Agent(), testenv.Skill("job", "", "Version 2."))
	for n := 3; n < 35; n++ {
		s.Submit(s.Agent(), testenv.Skill("job", "", fmt.Sprintf("Version %d.", n)))
	}
	var files []skill.File
	for n := range 300 {
		files = append(files, skill.File{Path: fmt.Sprintf("notes/%d.md", n), Data: []byte(testenv.Flagged)})
	}
	s.Submit(s.Agent(), testenv.Skill("job", "", "Version 35.", files...))

	for path, wants := range map[string][]string{
		"/skills/job":                           {"See all 35", "in place of version 1", "Only the worst 200 of", "may be warnings too", "200+"},
		"/skills/job?digest=" + replaced.Digest: {"<button>Approve version 2 after all"},
		"/skills/job/erase":                     {"job, version 1<", "job, version 34<", "and 3 more"},
		"/skills/job/history?page=99":           {"Approved</strong>"},
		"/skills/job/history?show=versions":     {">Version 1<", ">Version 35<"},
	} {
		body := owner.send(path, nil).body
		for _, want := range wants {
			if !strings.Contains(body, want) {
				t.Errorf("%s lacks %q", path, want)
			}
		}
	}
	whole, recent := testenv.Must(s.Owner().Show(t.Context(), "job", ""))(t), testenv.Must(s.Owner().ShowRecent(t.Context(), "job", ""))(t)
	active, _ := recent.Active()
	if len(whole.Versions) != 35 || len(recent.History) != 50 || recent.Omitted != len(whole.History)-50 || active.Digest != first.Digest {
		t.Errorf("of %d lines, the recent past has %d and omits %d; %q is active", len(whole.History), len(recent.History), recent.Omitted, active.Digest)
	}
	s.Wants(0, []string{"show", "job"}, "earlier events; see skillbus show job --all", "Only the worst 200 of")
	s.Wants(0, []string{"show", "job", "--all"}, "SkillApproved")
}
