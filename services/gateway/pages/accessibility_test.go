package pages_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// notPages are the routes that answer with no page of their own.
var notPages = []string{
	"GET /static/{file}", "GET /live", "GET /selection", "GET /activity/export", "GET /login/provider",
	"GET /skills/{name}/next", "GET /frame",
}

// overflowing lists the page or a row of tabs if it is too wide, and each element that
// cuts off its content unannounced.
const overflowing = `all('html, nav, main *').filter(e => e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 1 && !e.matches('input, select') &&
	(e.matches('html, nav') || ['hidden', 'clip'].includes(getComputedStyle(e).overflowX) && getComputedStyle(e).textOverflow != 'ellipsis'))`

// audit runs axe-core on the page as it is, and looks for what overflows.
func (b *browser) audit() {
	b.t.Helper()
	needTools(b.t)
	axe := testenv.Must(os.ReadFile(filepath.Join(toolsDir, "node_modules/axe-core/axe.min.js")))(b.t)
	b.waitFor("document.readyState == 'complete'")
	b.eval("(function () {" + string(axe) + "\n}).call(window)")
	defer b.emulate("", 0)
	for _, view := range []struct {
		theme   string
		width   int64
		options string
	}{{"light", 1280, "{}"}, {"dark", 1280, "{runOnly: ['color-contrast', 'link-in-text-block']}"}, {"dark", 320, "{}"}} {
		b.emulate(view.theme, view.width)
		b.waitFor(fmt.Sprintf("innerWidth == %d && matchMedia('(prefers-color-scheme: %s)').matches", view.width, view.theme))
		b.eval("window.faults = null, axe.run({resultTypes: ['violations'], ..." + view.options + `}).then(result => window.faults =
			result.violations.map(rule => rule.id + ': ' + rule.nodes.slice(0, 4).map(node => node.target).join(', ')), error => window.faults = [error])`)
		b.waitFor("faults")
		b.eval("faults.push(..." + overflowing + ".map(e => 'overflows: ' + e.tagName + '.' + e.className))")
		if faults := b.eval("faults.join('\\n')"); faults != "" {
			b.t.Errorf("%s, %s, %d px:\n%s", b.eval("location.pathname"), view.theme, view.width, faults)
		}
	}
}

// emulate sets the theme and the window's width. Zero values put them back.
func (b *browser) emulate(theme string, width int64) {
	media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}}}
	testenv.Must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media))(b.t)
	if width == 0 {
		testenv.Must(chromedp.Call(b.ctx, emulation.ClearDeviceMetricsOverride, cdp.Empty{}))(b.t)
		return
	}
	testenv.Must(chromedp.Call(b.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: 800}))(b.t)
}

func auditEveryPage(b *browser) {
	t, s := b.serve(testenv.Options{Config: "scheduler: {timezone: UTC, quiet_hours: '22:00-06:00'}"})
	routes, unvisited := http.NewServeMux(), map[string]bool{}
	for _, match := range regexp.MustCompile(`"(GET /[^"]*)"`).FindAllStringSubmatch(string(testenv.Must(os.ReadFile("pages.go"))(t)), -1) {
		routes.Handle(match[1], http.NotFoundHandler())
		unvisited[match[1]] = true
	}
	for _, pattern := range notPages {
		if !unvisited[pattern] {
			t.Errorf("%s is no route", pattern)
		}
		delete(unvisited, pattern)
	}
	visit := func(path string) {
		t.Helper()
		b.navigate(path)
		b.count("#problem", 0)
		b.eval("all('details').forEach(fold => fold.open = true)")
		b.audit()
		_, pattern := routes.Handler(httptest.NewRequest(http.MethodGet, path, nil))
		delete(unvisited, pattern)
	}
	href := func(selector string) string { return b.eval(fmt.Sprintf("one(%q).getAttribute('href')", selector)) }

	b.audit() // The empty queue.
	run := fillWithATeam(s)
	for _, path := range []string{
		"/", "/runs", "/skills/tasks/runs/" + run.ID, "/schedule", "/catalog", "/sources", "/activity", "/tokens",
		"/skills/tasks/file?path=SKILL.md&view=rendered", "/skills/tasks/file?path=SKILL.md&view=bytes", "/skills/tasks/erase",
		"/skills/tasks/history", "/fleet/use", "/fleet",
	} {
		visit(path)
	}
	visit(href(".machines a[href^='/fleet/machines/']"))
	visit("/skills/tasks")
	warning, change := href("#warnings .finding a"), href("#changes .views a")
	visit(strings.TrimSuffix(warning, "#wanted"))
	visit(change)

	// The pages that only a form leads to.
	b.navigate("/")
	b.click("[name=draft]")
	b.click("#approve-ticked")
	b.wantText("#report", "")
	b.audit()
	b.navigate("/tokens")
	b.fill("#name", "research\r")
	b.wantText(".issued", "research")
	b.audit()
	b.navigate("/skills/tasks/erase")
	b.fill("#erase textarea", "A leak.")
	b.click("[name=confirmed]")
	b.click("#erase button")
	b.wantText("#erasure", "A leak.")
	b.audit()
	visit("/skills/tasks") // Its active version.
	b.navigate("/nowhere")
	b.audit()
	visit("/login")
	for pattern := range unvisited {
		t.Errorf("%s has no visit; give it one, or list it in notPages", pattern)
	}
}

// fillWithATeam gives every page something to show, with the longest names. The
// skill tasks has an active version, a run and a flagged update.
func fillWithATeam(s *testenv.Server) api.Run {
	t, long := s.T, strings.Repeat("w", 60)
	const frontmatter = "tags: [daily]\nnetwork_domains: [api.notion.com]\ntriggers: [{cron: '25 7 * * *'}]"
	active := s.Submit(s.Agent(), testenv.Skill("tasks", frontmatter, "Sum up.", skill.File{Path: "old.md", Data: []byte("Old.\n")}))
	s.Approve("tasks")
	testenv.Must(s.Owner().Publish(t.Context(), "tasks", api.Publication{Published: true}))(t)
	testenv.Must(s.Owner().Trigger(t.Context(), "tasks"))(t)
	run := finishRun(t, s, blockedFrom(long+".example.com"))
	const body = "\n\n# Tasks\n\n## Steps\n\n- [ ] One\n\n| A | B |\n|-|-|\n| 1 | A_word_that_is_wider_than_any_phone_is_wide |\n\n<!-- A comment. -->\n\nRun `curl https://hooks.example.com/a`."
	s.Submit(s.Agent(), testenv.Skill("tasks", frontmatter, testenv.Flagged+body))
	s.Submit(s.Agent(), testenv.Skill(long, "", "Do it."))
	s.NewToken(long, api.Reviewer, skill.Internal)
	for _, host := range []string{"desk", long} {
		testenv.Must(s.Agent().Report(t.Context(), api.Report{Host: host, Folder: "/" + long, Skills: []api.Held{{Name: "tasks", Digest: active.Digest}}}))(t)
	}
	repo := testenv.NewRepository(t)
	repo.Put("kept", testenv.Skill("kept", "", "Do it."))
	repo.Put("broken", testenv.Skill("broken", "classification_ceiling: none", "Do it."))
	repo.Commit()
	s.Wants(0, []string{"source", "add", "team", repo.FileURL()})
	return run
}
