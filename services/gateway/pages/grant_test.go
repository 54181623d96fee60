package pages_test

import (
	"fmt"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// addToGrant types an entry into a row of the grant, and presses Enter.
func (b *browser) addToGrant(kind, text string) {
	b.t.Helper()
	row := "[data-kind=" + kind + "] "
	b.waitFor(fmt.Sprintf("document.readyState == 'complete' && (document.querySelector(%q).open = true)", row+"details"))
	b.eval(fmt.Sprintf("document.querySelector(%q).value = ''", row+"details input"))
	b.fill(row+"details input", text)
}

// granted waits until these entries, and no others, are ticked.
func (b *browser) granted(values string) {
	b.t.Helper()
	b.waitFor(fmt.Sprintf("[...document.querySelectorAll('#grant li:has(:checked) code')].map(e => e.textContent).join(' ') == %q", values))
}

func editAGrant(b *browser) {
	t, s := b.serve(testenv.Options{Config: "scheduler: {timezone: UTC}"})
	wantGrant := func(want string) {
		t.Helper()
		if got := fmt.Sprint(testenv.Must(s.Owner().Show(t.Context(), "tasks", ""))(t).Grant); got != want {
			t.Fatalf("the grant is %s, want %s", got, want)
		}
	}
	const body = "Run `curl -H \"Authorization: $NOTION_TOKEN\" https://api.notion.com/v1/search`."
	s.Submit(s.Agent(), testenv.Skill("tasks", "", body))
	b.navigate("/skills/tasks")
	b.wantText("[data-kind=host]", "seen at SKILL.md:")
	b.wantText("[data-kind=secret]", "NOTION_TOKEN")
	b.granted("")
	b.click("[value*=notion]")
	b.addToGrant("secret", "LD_PRELOAD\r")
	b.wantText("[data-kind=secret] [role=alert]", "changes how programs load")
	b.addToGrant("cron", "@every 5s\r")
	b.wantText("[data-kind=cron] [role=alert]", "min_interval")
	b.addToGrant("cron", "0 7 * * * Asia/Tokyo\r")
	b.wantText("[data-kind=cron]", "22:00 (UTC)")
	if len(s.Events("SkillApproved")) > 0 {
		t.Fatal("Enter in a field approved the draft")
	}

	// The edits outlast a look at the line, and a reload.
	b.forgetPage()
	b.click("[data-kind=host] a")
	b.wantText("h1.path", "SKILL.md")
	b.back("#approve")
	b.granted("api.notion.com 0 7 * * *")
	b.reload()
	b.granted("api.notion.com 0 7 * * *")

	// Text that is still in a field counts, or else stops the approval.
	b.addToGrant("write", "reports")
	b.click("#approve button")
	b.wantText("[data-kind=write] [role=alert]", "not a full path")
	b.addToGrant("write", "~/reports")
	b.click("#approve button")
	b.wantText("[role=status]", "Approved")
	wantGrant("[host api.notion.com write ~/reports cron 0 7 * * * Asia/Tokyo]")

	b.click("[value*=reports]")
	b.click("[name=unconfined]")
	b.wantText("#regrant", "2 changes")
	b.click("#regrant button")
	b.wantText("#history", "+unconfined, -write ~/reports")

	// After Back, the page that was saved from changes nothing more.
	b.back("#grant")
	b.wantText("body:has(#stale:not([hidden])), body:has([name=unconfined][checked]:checked)", "")

	s.Submit(s.Agent(), testenv.Skill("tasks", "requires_tools: [web_fetch]", "Fetch the tasks."))
	b.navigate("/skills/tasks")
	b.wantText("#grant-diff", "It gains tool web_fetch.")
	b.wantText("#approve", "every tool and host, 1 trigger")
	b.click("#approve button")
	b.wantText("[role=status]", "Approved")
	wantGrant("[tool web_fetch host api.notion.com cron 0 7 * * * Asia/Tokyo unconfined]")

	b.navigate("/schedule")
	b.wantText(".history", "At 07:00 every day, Asia/Tokyo time")
	b.wantText(".history time", "22:00")
}
