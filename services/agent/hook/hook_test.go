package hook_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// claude plays Claude Code's part, in a home where tasks and free are installed.
type claude struct {
	*testenv.Server
	t            *testing.T
	home, skills string
	env          []string
}

func newClaude(t *testing.T) *claude {
	t.Parallel()
	c := &claude{Server: testenv.Serve(t, testenv.Options{}), t: t, home: t.TempDir()}
	c.skills = filepath.Join(c.home, ".claude", "skills")
	c.env = append(c.As(c.AgentToken()), "HOME="+c.home, "XDG_CACHE_HOME="+t.TempDir(), "SKILLBUS_DATA="+t.TempDir(), "CLAUDE_CONFIG_DIR=", "CLAUDE_PROJECT_DIR="+t.TempDir())
	c.Submit(c.Agent(), testenv.Skill("tasks", "requires_tools: [browser]\nnetwork_domains: [notion.com]", "Work."))
	c.Approve("tasks")
	c.Submit(c.Agent(), testenv.Skill("free", "", "Work."))
	d := testenv.Must(c.Owner().Show(t.Context(), "free", ""))(t).Version.Decide(api.Approve)
	d.Unconfined = true
	testenv.Must(c.Owner().Decide(t.Context(), "free", d))(t)
	testenv.Must(folder.Sync(t.Context(), c.Agent(), c.skills, folder.Options{}))(t)
	return c
}

// send wants the decision deny, ask or block, or "" for silence.
func (c *claude) send(want, event, fields string) {
	c.t.Helper()
	cmd := testenv.Command(c.t.Context(), c.t, c.env, "hook", "claude")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id": "s", "cwd": %q, "hook_event_name": %q, %s}`, filepath.Join(c.home, "work", "src"), event, fields))
	out, err := cmd.Output()
	var answer struct {
		Decision           string
		HookSpecificOutput struct{ PermissionDecision string }
	}
	if len(out) > 0 {
		err = cmp.Or(err, json.Unmarshal(out, &answer))
	}
	if got := answer.Decision + answer.HookSpecificOutput.PermissionDecision; got != want || err != nil {
		c.t.Errorf("%s %s: got %q (%v), want %q", event, fields, out, err, want)
	}
}

func (c *claude) tool(want, name, argument, value string) {
	c.t.Helper()
	c.send(want, "PreToolUse", fmt.Sprintf(`"tool_name": %q, "tool_input": {%q: %q}`, name, argument, value))
}

func (c *claude) load(want, name string) { c.t.Helper(); c.tool(want, "Skill", "skill", name) }

func (c *claude) write(dir, name, body string) {
	if err := testenv.Skill(name, "", body).Write(filepath.Join(dir, name)); err != nil {
		c.t.Fatal(err)
	}
}

func TestASkillIsHeldToItsDeclarationsForATurn(t *testing.T) {
	c := newClaude(t)
	c.load("", "free")
	c.tool("", "Bash", "command", "curl example.com")
	c.send("", "UserPromptExpansion", `"expansion_type": "slash_command", "command_name": "tasks"`)
	c.tool("", "WebFetch", "url", "https://api.notion.com/v1")
	c.tool("ask", "WebFetch", "url", "https://notion.com.example.com/")
	c.tool("ask", "Bash", "command", "ls")
	c.tool("", "TodoWrite", "todos", "")
	c.load("ask", "ungated")

	own := filepath.Join(c.skills, "tasks")
	if err := os.Symlink(c.home, filepath.Join(own, ".venv")); err != nil {
		t.Fatal(err)
	}
	c.tool("", "Read", "file_path", own+"/SKILL.md")
	c.tool("", "Glob", "pattern", own+"/**/*.{md,txt}")
	for _, outside := range []string{own + "-2/SKILL.md", own + "/../../settings.json", own + "/.venv/secret", "notes.md"} {
		c.tool("ask", "Read", "file_path", outside)
	}
	c.tool("ask", "Write", "file_path", own+"/SKILL.md")

	for _, kind := range []string{"subagent", "workflow", "teammate"} {
		c.send("", "Stop", fmt.Sprintf(`"background_tasks": [{"type": %q}]`, kind))
		c.tool("ask", "Bash", "command", "ls")
	}
	c.send("", "Stop", `"background_tasks": [{"type": "shell"}]`)
	c.tool("", "Bash", "command", "ls")
}

func TestAScheduledRunIsDenied(t *testing.T) {
	c := newClaude(t)
	dir := t.TempDir()
	c.env = append(c.env, "SKILLBUS_SKILL=tasks", "SKILLBUS_SKILL_DIR="+dir)
	c.load("", "free")
	c.tool("deny", "Bash", "command", "ls")
	c.tool("", "Read", "file_path", dir+"/SKILL.md")
	c.send("", "Stop", `"background_tasks": []`)
	c.tool("deny", "WebFetch", "url", "https://example.com/")
	c.tool("", "WebFetch", "url", "https://notion.com/")
	c.Revoke("tasks")
	c.tool("deny", "WebFetch", "url", "https://notion.com/")
}

func TestOnlyApprovedFilesAreLoaded(t *testing.T) {
	c := newClaude(t)
	c.write(c.skills, "original", "Work.")
	c.load("", "original")
	c.load("", "plugin:tasks")
	c.Submit(c.Agent(), testenv.Skill("draft", "", "Work."))
	c.load("deny", "draft")
	c.send("block", "UserPromptExpansion", `"expansion_type": "slash_command", "command_name": "draft"`)

	if err := folder.Gate(c.skills, t.TempDir()); err != nil {
		t.Fatal(err)
	}
	c.Submit(c.Agent(), testenv.Skill("original", "", "Work."))
	c.load("", "original")
	c.write(c.skills, "slipped-in", "Work.")
	c.load("deny", "slipped-in")

	c.write(filepath.Join(c.home, "work", ".claude", "skills"), "tasks", "Something else.")
	c.load("", "tasks")
	c.endTurn()
	c.save("tasks/state.json")
	c.load("", "tasks")
	c.endTurn()
	c.save("tasks/more.md")
	c.load("deny", "tasks")
	c.Revoke("free")
	c.load("deny", "/free")
}

func (c *claude) save(file string) {
	if err := os.WriteFile(filepath.Join(c.skills, file), []byte("{}"), 0o644); err != nil {
		c.t.Fatal(err)
	}
}

func TestWithoutAServerUnchangedSkillsKeepTheirGrants(t *testing.T) {
	c := newClaude(t)
	c.install("revoked", "")
	c.install("in-use", "")
	c.load("", "in-use")
	c.Revoke("revoked")
	c.Revoke("in-use")
	c.tool("ask", "TodoWrite", "todos", "")
	c.endTurn()
	c.load("deny", "revoked")
	c.save("tasks/state.json")
	c.save("free/run.sh")
	c.Kill()
	for _, hangs := range []bool{false, true} {
		if hangs {
			c.env = append(c.env, "SKILLBUS_TEST_HOOK_TIMEOUT=")
			defer testenv.Must(net.Listen("tcp", strings.TrimPrefix(c.URL, "http://")))(t).Close()
		}
		c.tool("", "Bash", "command", "ls")
		c.load("", "ungated")
		for _, name := range []string{"free", "revoked", "in-use"} {
			c.load("deny", name)
		}
		c.load("", "tasks")
		c.tool("", "WebFetch", "url", "https://notion.com/")
		c.tool("ask", "Bash", "command", "ls")
		c.endTurn()
	}
	c.env = append(c.env, "SKILLBUS_SKILL=tasks")
	c.tool("deny", "WebFetch", "url", "https://notion.com/")
}

func TestASyncedGrantExpires(t *testing.T) {
	c := newClaude(t)
	c.Kill()
	env := c.env
	for _, step := range []struct {
		hours       time.Duration
		limit, want string
	}{{71, "", ""}, {73, "", "deny"}, {73, "100h", ""}, {0, "0", "deny"}, {0, "3 days", "deny"}, {-5, "", "deny"}} {
		synced := time.Now().Add(-step.hours * time.Hour)
		if err := os.Chtimes(filepath.Join(c.home, ".claude", ".skills.skillbus", "confirmed"), synced, synced); err != nil {
			t.Fatal(err)
		}
		c.env = append(slices.Clone(env), "SKILLBUS_OFFLINE_FOR="+step.limit)
		c.load(step.want, "free")
	}
}

func TestARefusedTokenEndsEverySyncedGrant(t *testing.T) {
	c := newClaude(t)
	env := c.env
	c.env = append(slices.Clone(env), "SKILLBUS_TOKEN=revoked")
	c.load("deny", "tasks")
	c.Kill()
	c.load("deny", "free")
}

func TestAScopedSkillIsKnownByItsFullName(t *testing.T) {
	c := newClaude(t)
	for _, name := range []string{"team/notes", "team/docs", "other/notes"} {
		scope, bare := skill.SplitName(name)
		testenv.Must(c.Agent().Submit(t.Context(), testenv.Skill(bare, "", name), api.SubmitOptions{Wait: true, Scope: scope}))(t)
	}
	c.Approve("team/notes")
	testenv.Must(folder.Sync(t.Context(), c.Agent(), c.skills, folder.Options{}))(t)
	c.load("", "docs") // such as one that comes with Claude Code
	c.load("", "notes")
	c.tool("ask", "Bash", "command", "ls")
}

// install approves and installs a skill with further files, given as path and content.
func (c *claude) install(name, frontmatter string, files ...string) {
	all := []skill.File{{Path: "SKILL.md", Data: fmt.Appendf(nil, "---\nname: %s\ndescription: Work.\n%s\n---\nWork.\n", name, frontmatter)}}
	for pair := range slices.Chunk(files, 2) {
		all = append(all, skill.File{Path: pair[0], Data: []byte(pair[1])})
	}
	c.Submit(c.Agent(), testenv.Must(skill.NewBundle(all))(c.t))
	c.Approve(testenv.Must(skill.FoldName(name))(c.t))
	testenv.Must(folder.Sync(c.t.Context(), c.Agent(), c.skills, folder.Options{}))(c.t)
}

func (c *claude) endTurn() { c.send("", "Stop", `"background_tasks": []`) }

func TestEveryNameOfASkillConfinesIt(t *testing.T) {
	c := newClaude(t)
	c.install("team/notes", "")
	c.install("team:plan", "")
	c.install("kit", "",
		".claude-plugin/plugin.json", "\ufeff"+`{"name": "Tools", "Name": "decoy"}`,
		"commands/go.md", "Go.",
		"commands/named.md", "---\nname: alias\ndescription: not: YAML\n---\nGo.",
		"skills/inner/SKILL.md", "---\n{name: inner-name, description: Go.}\n---\nGo.")
	for _, name := range []string{"team/notes", "team:plan", "/team:plan", "Tools:go", "Tools:sub:deep", "alias", "inner-name"} {
		c.load("", name)
		c.tool("ask", "Bash", "command", "echo "+name)
		c.endTurn()
	}
	c.tool("", "Workflow", "name", "Tools:flow")
	c.tool("ask", "Bash", "command", "ls")
	c.endTurn()
	c.send("ask", "PreToolUse", `"agent_type": "Tools:helper", "tool_name": "Bash", "tool_input": {"command": "ls"}`)
	c.endTurn()

	for _, unrelated := range []string{"team:notes", "other:go", "go"} {
		c.load("", unrelated)
	}
	c.tool("", "Bash", "command", "ls")

	c.Revoke("kit")
	c.load("deny", "Tools:go")
	c.tool("deny", "Agent", "subagent_type", "Tools:helper")
	c.send("block", "UserPromptExpansion", `"expansion_type": "slash_command", "command_name": "Tools:go"`)
}

func TestToolsAreKnownAsClaudeCodeSendsThem(t *testing.T) {
	c := newClaude(t)
	c.install("narrow", `requires_tools: ["Bash(git status:*)", Task, "WebFetch(domain:example.com)"]`+"\nnetwork_domains: [example.com]")
	c.load("", "narrow")
	c.tool("", "Bash", "command", "git status")
	c.tool("ask", "Bash", "command", "git status && git push")
	c.tool("", "Agent", "subagent_type", "Explore")
	c.tool("", "WaitForMcpServers", "servers", "")
	c.tool("", "WebFetch", "url", "https://example.com/a")
	c.tool("ask", "WebFetch", "url", "https://api.example.com/a")
	c.endTurn()

	c.install("shell", "requires_tools: [exec]\nnetwork_domains: [example.com]")
	c.load("", "shell")
	c.tool("", "TaskStop", "task_id", "1")
	c.send("", "PreToolUse", `"tool_name": "Monitor", "tool_input": {"ws": {"url": "wss://example.com/feed"}}`)
	c.send("ask", "PreToolUse", `"tool_name": "Monitor", "tool_input": {"ws": {"url": "wss://other.test/feed"}}`)
}

func TestAnUpdateDoesNotWidenASkillInUse(t *testing.T) {
	c := newClaude(t)
	c.load("", "tasks")
	c.install("tasks", "requires_tools: [exec]")
	c.tool("ask", "Bash", "command", "ls")
	c.endTurn()
	c.load("", "tasks")
	c.tool("", "Bash", "command", "ls")
}

func TestARunIsHeldToItsOwnVersion(t *testing.T) {
	c := newClaude(t)
	run := testenv.Must(c.Owner().Trigger(t.Context(), "tasks"))(t)
	testenv.Must(c.Agent().Claim(t.Context(), run, api.Claim{Runner: "test", Seconds: 600}))(t)
	c.env = append(c.env, "SKILLBUS_SKILL=tasks", "SKILLBUS_RUN="+run.ID)
	c.install("tasks", "requires_tools: [exec]")
	c.tool("deny", "Bash", "command", "ls")
	c.tool("", "WebFetch", "url", "https://notion.com/")
	c.load("deny", "tasks")
	for tool, allowed := range map[string]bool{"Bash": false, "WebFetch": true} {
		out, err := testenv.Command(t.Context(), t, c.env, "check", "tasks", "--tool", tool).CombinedOutput()
		if (err == nil) != allowed {
			t.Errorf("check --tool %s: %s", tool, out)
		}
	}

	c.Revoke("tasks")
	c.install("tasks", "requires_tools: [browser, exec]\nnetwork_domains: [notion.com]")
	c.tool("deny", "WebFetch", "url", "https://notion.com/")
}
