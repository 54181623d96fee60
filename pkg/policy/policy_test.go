package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/policy"
)

// A coverage is one declaration, with what it must and must not cover.
type coverage struct{ declared, covered, uncovered string }

func check(t *testing.T, covers func([]string, string) bool, cases []coverage) {
	t.Helper()
	for _, c := range cases {
		for want, uses := range map[bool][]string{true: strings.Fields(c.covered), false: append(strings.Fields(c.uncovered), "")} {
			for _, use := range uses {
				if covers([]string{c.declared}, use) != want || covers(nil, use) {
					t.Errorf("%q covers %q: want %v", c.declared, use, want)
				}
			}
		}
	}
}

func TestCoversHost(t *testing.T) {
	check(t, policy.CoversHost, []coverage{
		{
			"example.com",
			`example.com API.Example.COM. a.b.example.com:8443 https://me:pw@example.com/100%?x=@y.test //example.com
			 _dmarc.example.com r3---sn.example.com example.com/?to=https://other.test ｅxample。com`,
			`notexample.com example.com.other.test com https://example.com@other.test https://other.test/example.com
			 https://other.test\@example.com https://other.test\.example.com other.test#.example.com .example.com
			 other.test/?to=https://example.com other.test／.example.com ехample.com other.test,a.example.com`,
		},
		{" HTTPS://API.Example.com.:443/v1 ", "api.example.com v2.api.example.com", "example.com"},
		{"*.example.com", "a.example.com a.b.example.com *.example.com", "example.com badexample.com"},
		{"bücher.example", "xn--bcher-kva.example shop.BÜCHER.example", "bucher.example"},
		{"192.0.2.1", "192.0.2.1:80 http://192.0.2.1/ [::ffff:192.0.2.1]", "192.0.2.10 a.192.0.2.1"},
		{"192.0.2.1:80", "192.0.2.1:443", ""},
		{"127.0.0.1", "127.0.0.1:7420 http://127.0.0.1:8080/", "127.0.0.2"},
		{"127.0.0.1:8080", "127.0.0.1 http://127.0.0.1:8080/ [::ffff:127.0.0.1]:8080", "127.0.0.1:7420 http://127.0.0.1:80/ http://127.0.0.1/ [::1]:8080"},
		{"127.0.0.1:443", "HTTPS://127.0.0.1", "http://127.0.0.1"},
		{"2.1", "", "192.0.2.1 0xc0.2.1"},
		{"2001:db8::1", "[2001:DB8:0::1]:443 http://[2001:db8::1]/", "2001:db8::2"},
		{"*", "", "example.com *"},
		{"*.", "", "example.com"},
		{"", "", "example.com ."},
	})
}

func TestCoversTool(t *testing.T) {
	check(t, policy.CoversTool, []coverage{
		{"exec", "exec Bash Bash(ls) run_command exec_command run_shell_command Read Edit", "WebFetch browser mcp__x__bash"},
		{"browser", "browser_navigate mcp__playwright__browser_click WebFetch web_fetch", "Bash Read WebSearch mcp__x__browser_run"},
		{"Bash", "exec run_command", "Write"},
		{"Bash(git:*)", "bash(git:*)", "Bash exec"},
		{"exec", "TaskStop TaskOutput Monitor", "Agent"},
		{"TaskStop", "TaskStop", "Bash Agent"},
		{"KillShell", "KillShell", "Bash"},
		{"Task", "Agent Agent(Explore) TaskStop", "Bash Workflow SendMessage"},
		{"Task(Explore)", "Agent(Explore)", "Agent Agent(Plan)"},
		{"read_file", "Read Grep list_directory", "Write exec"},
		{"web", "WebFetch google_web_search", "browser"},
		{"browser_snapshot", "browser_snapshot browser", "browser_click WebFetch"},
		{"mcp__notion", "mcp__notion__search", "mcp__notion2__search Bash"},
		{"mcp__notion__*", "mcp__notion__search", "mcp__slack__search"},
		{"mcp__notion__search", "mcp__notion__search", "mcp__notion__delete mcp__notion__search__all"},
		{"mcp__playwright", "browser mcp__playwright__browser_click", "browser_click"},
		{" Calendar_Read ", "calendar_read", "calendar_write"},
		{"*", "", "Bash calendar_read"},
		{"", "", "Bash (x)"},
	})
}

func TestANarrowedShellCoversItsCommandsAlone(t *testing.T) {
	declared := []string{"Bash(git status:*)", "bash(git commit -m *)", "Bash(git branch -d old)", "Bash(head *)"}
	for want, commands := range map[bool][]string{
		true: {
			"git status", " git  status -s\n", "git status 2>&1 | head -3", "git status >/dev/null && git branch -d old",
			`git commit -m "one; (two)"`, "git commit -m '$(x)'",
		},
		false: {
			"", "# git status", "git statusx", "git push", "git branch -D old", "git branch -d old new", `"git status"`,
			"git status; ls", "git status\nls", "git status & ls", "git status | sh", "git status $(ls)", "git status `ls`",
			`git status "$(ls)"`, "git status <(ls)", "git status $X", "git status >out", "git status >&out", "head <in",
			"PATH=. git status", "(git status; ls)", "git status) ; (ls", "head() { git status; }", "git status '",
		},
	} {
		for _, command := range commands {
			if policy.CoversTool(declared, "Bash("+command+")") != want {
				t.Errorf("%q: want %v", command, want)
			}
		}
	}
}

func ExampleCoversHost() {
	declared := []string{"notion.com"}
	fmt.Println(policy.CoversHost(declared, "https://api.notion.com/v1/search"))
	fmt.Println(policy.CoversHost(declared, "notion.com.example.net"))
	// Output:
	// true
	// false
}

func ExampleCoversTool() {
	declared := []string{"browser"}
	fmt.Println(policy.CoversTool(declared, "WebFetch"))
	fmt.Println(policy.CoversTool(declared, "Bash"), "- it needs", policy.Group("Bash"))
	// Output:
	// true
	// false - it needs exec
}

func TestAPublicSuffixCoversNoSite(t *testing.T) {
	for _, declared := range []string{"uk", "co.uk", "*.co.uk"} {
		if policy.CoversHost([]string{declared}, "example.co.uk") {
			t.Errorf("%s covers example.co.uk", declared)
		}
	}
}
