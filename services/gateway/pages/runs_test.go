package pages_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// finishRun stands in for a sandboxing runner, on the waiting run of tasks.
func finishRun(t testing.TB, s *testenv.Server, end api.Ending) api.Run {
	t.Helper()
	run := testenv.Must(s.Owner().Runs(t.Context(), "tasks"))(t)[0]
	testenv.Must(s.Agent().Claim(t.Context(), run, api.Claim{Runner: "r", Seconds: 600, Sandboxed: true}))(t)
	end.Runner = "r"
	return testenv.Must(s.Agent().Finish(t.Context(), run, end))(t)
}

// runOnce runs the skill named tasks.
func runOnce(t *testing.T, s *testenv.Server, end api.Ending) api.Run {
	t.Helper()
	testenv.Must(s.Owner().Trigger(t.Context(), "tasks"))(t)
	return finishRun(t, s, end)
}

func blockedFrom(hosts ...string) api.Ending {
	return api.Ending{Outcome: events.Succeeded, Output: []byte("private words"), Reach: events.Reach{BlockedHosts: hosts}}
}

func allowABlockedHost(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Activate("tasks", "Sum up the tasks.")
	runOnce(t, s, blockedFrom("api.example.com", "224.0.0.7", "localhost", "<b>x"))
	b.navigate("/")
	b.wantText(".troubled .badge", "blocked")
	b.click(".troubled .denied a")
	b.wantText("#blocked", "blocked from api.example.com")
	b.wantText(".output", "private words")
	b.count("#blocked button", 1)
	b.wantText("#blocked button", "Allow and run again api.example.com, for version 1")

	b.click("#blocked button")
	b.wantText("h1", "waiting")
	if hosts := testenv.Must(s.Agent().Grant(t.Context(), "tasks"))(t).Domains; fmt.Sprint(hosts) != "[api.example.com]" {
		t.Errorf("the grant has %v", hosts)
	}
	finishRun(t, s, api.Ending{Outcome: events.Succeeded, Output: []byte("\x1b[32m3 tasks\x1b[0m ⚠️ 👩‍💻 a\u202eb")})
	b.wantText("h1", "succeeded")
	b.wantText(".output", "3 tasks ⚠️ 👩‍💻 aU+202Eb")
	b.count(".output mark", 1)

	b.eval("history.back()")
	b.wantText("#blocked", "The grant covers it now")
	b.count("#blocked button", 0)

	s.Wants(0, []string{"grant", "tasks", "--host", "127.0.0.1:8080"})
	b.navigate("/skills/tasks/runs/" + runOnce(t, s, blockedFrom("127.0.0.1")).ID)
	b.wantText("#blocked", "another port")
	b.navigate("/skills/tasks/runs/" + runOnce(t, s, blockedFrom("127.0.0.1:5432")).ID)
	b.wantText("#blocked", "Its other ports stay closed")
	b.wantText("#blocked button", "127.0.0.1:5432")
}

func followTheFeed(b *browser) {
	t, s := b.serve(testenv.Options{})
	s.Activate("tasks", "Sum up the tasks.")
	b.click(`.bar a[href="/runs"]`)
	b.wantText("#feed", "No runs yet")
	long := "first line\n" + strings.Repeat("working\n", 300) + "login expired"
	runOnce(t, s, api.Ending{Outcome: events.Failed, Output: []byte(long)})
	b.wantText("#feed .output", "login expired")
	b.eval("document.querySelector('#feed .output').id = 'read-before'")

	runOnce(t, s, api.Ending{Outcome: events.Succeeded, Output: []byte(long)})
	b.wantText("#feed li:first-child .output", "first line")
	b.count("#feed li", 2)
	b.count("#read-before", 1)

	b.click("#feed li:last-child .whole")
	const atEnd = "(o => o && o.scrollTop > 0 && o.scrollHeight - o.scrollTop - o.clientHeight < 2)(document.querySelector('#printed .output'))"
	b.waitFor(atEnd)
	b.do(chromedp.Reload())
	b.waitFor(atEnd)
}

func TestOutputAndAllowingNeedTheKeyAndTheCeiling(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("tasks", "classification_ceiling: INTERNAL", "Sum up the tasks."))
	s.Approve("tasks")
	run := runOnce(t, s, blockedFrom("api.example.com"))
	path := "/skills/tasks/runs/" + run.ID
	owner, low := newHTTPClient(s), newHTTPClient(s)
	owner.signIn("token", testenv.OwnerToken)
	low.signIn("token", s.NewToken("low", api.Owner, skill.Public))
	revision := fmt.Sprint(testenv.Must(s.Owner().Show(t.Context(), "tasks", ""))(t).Revision)
	allow := func(c *httpClient, key, host string) int {
		return c.send(path+"/allow", url.Values{"key": {key}, "host": {host}, "digest": {run.Digest}, "revision": {revision}}).status
	}

	for _, got := range []response{
		owner.send("/runs", nil), owner.send(path, nil), owner.send(path, url.Values{}), low.send(path, url.Values{"key": {low.key}}),
	} {
		if strings.Contains(got.body, "private words") {
			t.Errorf("the output is in %s", got.body)
		}
	}
	if page := low.send(path, nil).body; strings.Contains(page, "Allow and run again") || !strings.Contains(page, "above your ceiling") {
		t.Errorf("an owner with a low ceiling sees %s", page)
	}
	refused := []int{allow(owner, "", "api.example.com"), allow(low, low.key, "api.example.com"), allow(owner, owner.key, "example.com")}
	if fmt.Sprint(refused) != "[403 403 400]" || len(s.Events("GrantChanged")) > 0 {
		t.Errorf("with no key, a low ceiling and another host, allowing gave %v", refused)
	}
	for range 2 {
		if status := allow(owner, owner.key, "api.example.com"); status != http.StatusOK {
			t.Errorf("allowing gave %d", status)
		}
	}
	if grants, triggers := len(s.Events("GrantChanged")), len(s.Events("TriggerFired")); grants != 1 || triggers != 2 {
		t.Errorf("a form sent twice left %d changes of grant and %d triggers", grants, triggers)
	}
	if got := owner.send("/skills/tasks/runs/gone", nil); got.status != http.StatusNotFound || !strings.Contains(got.body, "/skills/tasks#runs") {
		t.Errorf("a forgotten run gives %d %s", got.status, got.body)
	}
}
