package connect

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/atomicfile"
	"github.com/skillbus/skillbus/services/agent/hook"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// claudeWith returns a setup whose two settings files both hold text.
func claudeWith(t *testing.T, text string) Setup {
	s := Setup{Agent: Claude, Home: t.TempDir(), Data: t.TempDir(), Binary: "/opt/it's $here/skillbus"}
	for _, f := range s.settingsFiles() {
		if err := atomicfile.Update(f.path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func apply(t *testing.T, makePlan func() (Plan, error)) {
	t.Helper()
	if err := testenv.Must(makePlan())(t).Apply(); err != nil {
		t.Fatal(err)
	}
	if again := testenv.Must(makePlan())(t); len(again.Steps) > 0 {
		t.Errorf("a second plan still has steps: %+v", again.Steps)
	}
}

func read(t testing.TB, path string) string { return string(testenv.Must(os.ReadFile(path))(t)) }

type claudeSettings struct {
	Hooks      map[string][]hookGroup
	MCPServers map[string]mcpServer
}

func parse(t *testing.T, path string) (c claudeSettings) {
	t.Helper()
	if err := json.Unmarshal([]byte(strings.TrimPrefix(read(t, path), byteOrderMark)), &c); err != nil {
		t.Fatalf("%v in %s", err, read(t, path))
	}
	return c
}

func TestUndoGivesBackEveryByte(t *testing.T) {
	const usual = `{
  "zebra": 12345678901234567890.0,
  "hooks": {
    "Stop": [
      {"hooks": [{"type": "command", "command": "say done && true", "future": 1}]}
    ],
    "SessionEnd": []
  },
  "mcpServers": {"other": {"command": "x"}},
  "apple": "\u00e9 <é>"
}
`
	for name, text := range map[string]string{
		"usual": usual, "empty": "{}\n", "one line": `{"b":1,"a":{}}`, "tabs": strings.ReplaceAll(usual, "  ", "\t"),
		"Windows":    byteOrderMark + strings.ReplaceAll(usual, "\n", "\r\n"),
		"duplicates": `{"hooks": {}, "mcpServers": {}, "hooks": {}, "mcpServers": {}}`,
	} {
		t.Run(name, func(t *testing.T) {
			s := claudeWith(t, text)
			apply(t, s.Connect)
			if got := parse(t, s.settingsFiles()[0].path).MCPServers[serverName].Command; got != s.Binary {
				t.Errorf("the MCP server is %q", got)
			}
			for _, event := range hook.ClaudeEvents {
				groups := parse(t, s.hooksFile()).Hooks[event.Name]
				ours := groups[len(groups)-1]
				if words, _ := shell.Fields(ours.Hooks[0].Command, nil); ours.Matcher != event.Matcher || !slices.Equal(words, []string{s.Binary, "hook", "claude"}) {
					t.Errorf("%s has %+v", event.Name, ours)
				}
			}
			if got := read(t, s.hooksFile()); name == "Windows" && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
				t.Errorf("line ends are mixed: %q", got)
			}
			apply(t, s.Undo)
			for _, f := range s.settingsFiles() {
				if got := read(t, f.path); got != text {
					t.Errorf("%s became:\n%s", f.path, got)
				}
			}
		})
	}
}

func TestSettingsThatCannotBeReadStopThePlan(t *testing.T) {
	for text, want := range map[string]string{
		"{\n// note\n}": "line 2", `{"a": 1,}`: "trailing commas", `{"a": `: "line 1", "\xff\xfe{\x00}\x00": "UTF-8",
		`[]`: "not a JSON object", `{"hooks": []}`: "hooks should", `{"hooks": {"Stop": {}}}`: "hooks.Stop should",
	} {
		if _, err := claudeWith(t, text).Connect(); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "left alone") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestMovedBinaryReplacesItsEntriesAndKeepsTheUsers(t *testing.T) {
	s := claudeWith(t, `{"mcpServers": {"skillbus": {"command": "/old/skillbus", "env": {"SKILLBUS_TOKEN": "secret"}}},
		"hooks": {"Stop": [{"hooks": [{"command": "mine"}, {"command": "/old/skillbus hook claude"}]}]}}`)
	for _, step := range testenv.Must(s.Connect())(t).Steps {
		if shown := strings.Join(step.Changes, "\n"); strings.Contains(shown, "secret") {
			t.Errorf("the plan shows a token: %s", shown)
		}
	}
	apply(t, s.Connect)
	if server := parse(t, s.settingsFiles()[0].path).MCPServers[serverName]; server.Command != s.Binary || server.Env["SKILLBUS_TOKEN"] != "secret" {
		t.Errorf("the MCP server is %+v", server)
	}
	if stop := parse(t, s.hooksFile()).Hooks["Stop"]; len(stop) != 2 || !slices.Equal(stop[0].Hooks, []HookHandler{{Command: "mine"}}) {
		t.Errorf("Stop has %+v", stop)
	}
}

func TestTheHookOfARenamedBinaryIsKnownWhateverItsVariables(t *testing.T) {
	s := claudeWith(t, "{}")
	s.Binary, s.Env = "/opt/gate", map[string]string{"SKILLBUS_URL": "https://skills.example.com"}
	apply(t, s.Connect)
	s.Env = nil
	testenv.Must(s.InstalledHook(Connection{}))(t)
}

func TestLinkAndLateWriteAreKept(t *testing.T) {
	s := Setup{Agent: Claude, Home: t.TempDir(), Data: t.TempDir(), Binary: "skillbus"}
	target := filepath.Join(t.TempDir(), "dotfile.json")
	if err := os.WriteFile(target, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, s.settingsFiles()[0].path); err != nil {
		t.Skip(err)
	}
	plan := testenv.Must(s.Connect())(t)
	if err := atomicfile.Update(target, []byte(`{"late": true}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := plan.Apply(); err != nil || !strings.Contains(read(t, target), `"late": true`) || !strings.Contains(read(t, target), serverName) {
		t.Errorf("%v; the link's target holds %s", err, read(t, target))
	}
}

func TestBundledSkillFollowsItsOwnAdvice(t *testing.T) {
	bundle := testenv.Must(skill.Read(AuthoringSkill))(t)
	report := scan.Bundle(bundle)
	if len(report.Findings) > 0 {
		t.Errorf("the first skill that an owner reviews has findings: %+v", report.Findings)
	}
	for _, check := range skill.Lint(bundle, AuthoringSkill, report.Usage) {
		if check.Outcome != skill.OutcomePass && check.Outcome != skill.OutcomeEvidence {
			t.Errorf("%+v", check)
		}
	}
}

func TestTheHookIsQuotedForPowerShell(t *testing.T) {
	s := claudeWith(t, `{"hooks": {"Stop": [{"hooks": [{"command": "'C:/old/skillbus.exe' hook claude"}]}]}}`)
	s.Windows, s.Binary, s.Env = true, `C:\Users\D’Arcy O'Neil\$bin\skillbus.exe`, map[string]string{"SKILLBUS_DATA": `D:\it's`}
	apply(t, s.Connect)
	const want = `$env:SKILLBUS_DATA = 'D:\it''s'; & 'C:\Users\D’’Arcy O''Neil\$bin\skillbus.exe' hook claude; exit $LASTEXITCODE`
	if stop := parse(t, s.hooksFile()).Hooks["Stop"]; len(stop) != 1 || stop[0].Hooks[0] != (HookHandler{"command", want, "powershell"}) {
		t.Errorf("Stop has %+v", stop)
	}
	s.Binary = `C:\moved\skillbus.exe`
	apply(t, s.Undo)
	if got := read(t, s.hooksFile()); strings.Contains(got, "skillbus") {
		t.Errorf("the undo left %s", got)
	}
}

func TestConnectionsOfTheFirstReleaseAreUnderstood(t *testing.T) {
	home, project, data := t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	old := []Connection{
		{Skills: filepath.Join(project, ".claude", "skills"), Wake: "project"},
		{Skills: filepath.Join(home, ".claude", "skills"), Wake: "personal"},
		{Skills: filepath.Join(home, ".agents", "skills"), Wake: "latest"},
	}
	err := errors.Join(atomicfile.Update(filepath.Join(data, connectionsFile), testenv.Must(json.Marshal(old))(t), 0o600),
		atomicfile.Update(filepath.Join(project, ".claude", localSettings), []byte("{}"), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	all := testenv.Must(Connections(data))(t)
	if all[0].Project != project || all[1].Project != "" || all[1].Agent != Claude || all[2].Agent != Agents {
		t.Errorf("got %+v", all)
	}
	if c, _ := WakerOf(data, all, "notes"); c.Wake != "personal" {
		t.Errorf("a personal skill is woken by %+v", c)
	}
}

func TestDraftsStopGoingToAServerThatWasLeft(t *testing.T) {
	s := claudeWith(t, "{}")
	s.Env = map[string]string{urlVariable: "https://skills.example.com"}
	apply(t, s.Connect)
	s.Env = nil
	apply(t, s.Connect)
	if env := parse(t, s.serverFile().path).MCPServers[serverName].Env; len(env) > 0 {
		t.Errorf("the MCP server still has %v", env)
	}
}
