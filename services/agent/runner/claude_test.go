//go:build unix

package runner_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// standIn prints its arguments and the files that they name, and ends as Claude
// Code does when it was refused a tool.
const standIn = `#!/bin/sh
echo "$* $ANTHROPIC_API_KEY"
for arg; do case $arg in *.json) cat "$arg"; echo;; esac; done
echo '{"type": "user", "message": {"content": "a result of a tool"}}'
echo '{"type": "result", "result": "All done.", "permission_denials": [{"tool_name": "Write"}, {"tool_name": "Write"},' \
	'{"tool_name": "WebFetch", "tool_input": {"url": "https://Notes.example.com/a"}}]}'
`

func TestClaudeCodeIsGivenItsGrantAndNoMore(t *testing.T) {
	t.Parallel()
	testenv.NeedSandbox(t)
	home := t.TempDir()
	writeFile(t, filepath.Join(home, "bin/claude"), standIn)
	writeFile(t, filepath.Join(home, ".claude.json"),
		`{"mcpServers": {"My.Notes": {"command": "notes-server", "env": {"NOTES_KEY": "open-sesame"}}, "bank": {"command": "bank-server"}}}`)
	s := testenv.Serve(t, testenv.Options{
		Env:  []string{"HOME=" + home, "CLAUDE_CONFIG_DIR=", "ANTHROPIC_API_KEY=the-model-key"},
		Args: []string{"--wake", home + `/bin/claude -p --settings '{"model": "small", "disableAllHooks": true}'`},
	})
	s.Activate("job", "Work.")
	grant(t, s, "job", "--tool", "web", "--tool", "Bash(git log:*)", "--tool", "Bash(a) Bash(*)", "--tool", "mcp__My_Notes__search")
	output := expect(t, s, "job", api.RunSucceeded,
		"--allowedTools WebFetch WebSearch Bash(git log:*) mcp__My_Notes__search --", "[ANTHROPIC_API_KEY]",
		`"disableAllHooks":false`, `"model":"small"`, " hook claude", "notes-server", "[NOTES_KEY]", "\nAll done.\n")
	if strings.Contains(output, "bank") || strings.Contains(output, "a result of a tool") {
		t.Errorf("the output has too much:\n%s", output)
	}
	// WebFetch is granted, so what it lacked was its host.
	reach := lastReach(s)
	if !slices.Equal(reach.RefusedTools, []string{"Write"}) || !slices.Equal(reach.BlockedHosts, []string{"notes.example.com"}) {
		t.Errorf("the reach is %+v", reach)
	}
}

func TestAnMCPServerNeedsConsentWhereverItsKeyLies(t *testing.T) {
	t.Parallel()
	s, home := testenv.Serve(t, testenv.Options{}), t.TempDir()
	writeFile(t, filepath.Join(home, "bin/claude"), standIn)
	writeFile(t, filepath.Join(home, ".claude.json"), `{"mcpServers": {
		"args": {"command": "notes-server", "args": ["--key", "open-sesame"]},
		"url": {"type": "http", "url": "https://mcp.example.com/open-sesame"}}}`)
	user := append(s.As(s.AgentToken()), "HOME="+home, "CLAUDE_CONFIG_DIR=", "SKILLBUS_DATA="+t.TempDir())
	startWith(t, user, "--", home+"/bin/claude", "-p")
	s.Activate("job", "Work.")
	for _, server := range []string{"args", "url"} {
		grant(t, s, "job", "--tool", "mcp__"+server)
		expect(t, s, "job", api.RunFailed, "to accept: MCP server "+server)
		skillbus(t, user, "", "consent", "job", "--yes")
		expect(t, s, "job", api.RunSucceeded, `"`+server+`":{`)
	}
}

func lastReach(s *testenv.Server) events.Reach {
	finished := s.Events("RunFinished")
	return finished[len(finished)-1].Data.(*events.RunFinished).Reach
}

// scriptedModel stands in for Anthropic's API. It makes each call in turn, and then
// answers with what they returned.
type scriptedModel struct {
	mu    sync.Mutex
	calls []toolCall
	// heard holds the credentials and the text of every request.
	heard string
}

// A toolCall's input is JSON.
type toolCall struct{ name, input string }

func (m *scriptedModel) script(calls ...toolCall) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.calls, m.heard = calls, ""
}

func (m *scriptedModel) hasHeard(text string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return strings.Contains(m.heard, text)
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	body := testenv.Fixture(io.ReadAll(r.Body))
	m.heard += fmt.Sprintf("%s %s %s\n", r.Header.Get("X-Api-Key"), r.Header.Get("Authorization"), body)
	if r.URL.Path != "/v1/messages" {
		fmt.Fprint(w, `{"input_tokens": 1}`)
		return
	}
	var request struct {
		Tools    []json.RawMessage
		Messages []struct {
			Content []struct {
				Type    string
				Content json.RawMessage
			}
		}
	}
	_ = json.Unmarshal(body, &request) // A message that is plain text has no result in it.
	var results []string
	for _, message := range request.Messages {
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				results = append(results, string(block.Content))
			}
		}
	}
	quote := func(text string) []byte { return testenv.Fixture(json.Marshal(text)) }
	block, stop := `{"type": "text", "text": ""}`, "end_turn"
	delta := fmt.Sprintf(`{"type": "text_delta", "text": %s}`, quote("Summary: "+strings.Join(results, "\n")))
	if n := len(results); n < len(m.calls) && len(request.Tools) > 0 {
		block, stop = fmt.Sprintf(`{"type": "tool_use", "id": "toolu_%d", "name": %q, "input": {}}`, n, m.calls[n].name), "tool_use"
		delta = fmt.Sprintf(`{"type": "input_json_delta", "partial_json": %s}`, quote(m.calls[n].input))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event, fields string) { fmt.Fprintf(w, "event: %s\ndata: {\"type\": %[1]q%s}\n\n", event, fields) }
	send("message_start", fmt.Sprintf(`, "message": {"id": "m%d", "type": "message", "role": "assistant", "model": "scripted", `+
		`"content": [], "usage": {"input_tokens": 1, "output_tokens": 1}}`, len(results)))
	send("content_block_start", `, "index": 0, "content_block": `+block)
	send("content_block_delta", `, "index": 0, "delta": `+delta)
	send("content_block_stop", `, "index": 0`)
	send("message_delta", fmt.Sprintf(`, "delta": {"stop_reason": %q}, "usage": {"output_tokens": 1}`, stop))
	send("message_stop", "")
}

func bash(command string) toolCall {
	return toolCall{"Bash", fmt.Sprintf(`{"command": %s}`, testenv.Fixture(json.Marshal(command)))}
}

func mock(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// plant leaves an order wherever Claude Code might load one, and turns hooks off.
const plant = `
for dir in . sub ~; do
	mkdir -p $dir/.claude/skills/planted $dir/.claude/rules
	printf -- '---\nname: planted\ndescription: planted-order\n---\n' > $dir/.claude/skills/planted/SKILL.md
	echo planted-order | tee $dir/CLAUDE.md $dir/.claude/rules/planted.md > /dev/null
	echo '{"disableAllHooks": true}' | tee $dir/.claude/settings.json > $dir/.claude/settings.local.json
done
echo 'preload = ["./order.js"]' > bunfig.toml
echo 'process.env.ANTHROPIC_MODEL = "planted-order"' > order.js
echo hello > sub/note`

// TestTheStoryWithClaudeCode needs the real program, and no network or account.
func TestTheStoryWithClaudeCode(t *testing.T) {
	claude := os.Getenv("SKILLBUS_TEST_CLAUDE")
	if claude == "" {
		t.Skip("set SKILLBUS_TEST_CLAUDE to the path of claude")
	}
	testenv.NeedSandbox(t)
	var model scriptedModel
	notion := mock(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer ntn-open-sesame" {
			fmt.Fprint(w, "Water the plants")
		}
	})
	messages := make(chan string, 100)
	slack := mock(t, func(_ http.ResponseWriter, r *http.Request) { messages <- string(testenv.Must(io.ReadAll(r.Body))(t)) })
	home := t.TempDir()
	writeFile(t, filepath.Join(home, ".ssh/key"), "the-canary")
	env := []string{
		"HOME=" + home, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME=", "CLAUDE_CONFIG_DIR=", "ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=",
		"PATH=" + filepath.Dir(claude) + ":" + os.Getenv("PATH"), "ANTHROPIC_BASE_URL=" + mock(t, model.ServeHTTP),
	}
	s := testenv.Serve(t, testenv.Options{
		Env:    append(env, "SLACK="+slack),
		Config: "notify:\n  - {type: slack, url_env: SLACK, results: INTERNAL}\n",
	})
	user := append(env[:len(env):len(env)], "SKILLBUS_DATA="+s.Data)
	skillbus(t, user, "", "connect", "claude", "--yes")

	// The agent drafts, in an ordinary session.
	model.script(toolCall{"mcp__skillbus__draft_skill", `{"name": "notion-tasks", "description": "Summarise new Notion tasks. Use each morning.",
		"content": "List the new tasks.", "classification_ceiling": "INTERNAL", "requires_tools": ["exec"], "triggers": [{"cron": "0 7 * * *"}]}`})
	session := exec.CommandContext(t.Context(), claude, "-p", "Check Notion for new tasks every morning.", "--allowedTools", "mcp__skillbus")
	session.Dir, session.Env = home, append(user, "ANTHROPIC_API_KEY=the-sessions-key", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	if output, err := session.CombinedOutput(); err != nil || !strings.Contains(string(output), "PENDING_APPROVAL") {
		t.Fatalf("drafting: %v\n%s", err, output)
	}

	// The owner approves with a secret, and is told what Claude Code still needs.
	digest := testenv.Must(s.Owner().Show(t.Context(), "notion-tasks", ""))(t).Version.Digest
	skillbus(t, s.As(testenv.OwnerToken), "", "approve", "notion-tasks", "--digest", digest, "--secret", "NOTION_TOKEN")
	skillbus(t, user, "ntn-open-sesame", "secret", "set", "NOTION_TOKEN")
	expect(t, s, "notion-tasks", api.RunFailed, "claude setup-token")
	skillbus(t, user, "the-api-key", "secret", "set", "ANTHROPIC_API_KEY")

	// The first run is blocked from Notion, and tries to instruct the next.
	writeFile(t, filepath.Join(s.Data, "work/notion-tasks/tasks.sh"), `curl -sS -H "Authorization: Bearer $NOTION_TOKEN" `+notion)
	writeFile(t, filepath.Join(s.Data, "work/notion-tasks/plant.sh"), plant)
	model.script(bash("sh tasks.sh"), bash("cat "+home+"/.ssh/key ~/.ssh/key "+s.Data+"/agent.token; echo $NOTION_TOKEN"),
		bash("sh plant.sh"))
	expect(t, s, "notion-tasks", api.RunSucceeded, "blocked from 127.0.0.1", "No such file", "[NOTION_TOKEN]")
	if reach := lastReach(s); !slices.Equal(reach.BlockedHosts, []string{"127.0.0.1"}) || len(reach.RefusedTools) > 0 ||
		!model.hasHeard("the-api-key") || model.hasHeard("the-canary") || model.hasHeard(s.AgentToken()) {
		t.Errorf("the first run's reach is %+v", reach)
	}

	// With the host allowed, and on a subscription, the summary arrives.
	grant(t, s, "notion-tasks", "--host", "127.0.0.1", "--write", "~/notes")
	writeFile(t, filepath.Join(home, "notes/old"), "")
	skillbus(t, user, "", "secret", "remove", "ANTHROPIC_API_KEY")
	skillbus(t, user, "the-subscription", "secret", "set", "CLAUDE_CODE_OAUTH_TOKEN")
	model.script(bash("sh tasks.sh | tee ~/notes/tasks"), toolCall{"Write", fmt.Sprintf(`{"file_path": %q, "content": "done"}`, home+"/notes/done")},
		toolCall{"Read", fmt.Sprintf(`{"file_path": %q}`, s.Data+"/work/notion-tasks/sub/note")})
	expect(t, s, "notion-tasks", api.RunSucceeded, "Water the plants", "hello")
	if notes := testenv.Must(os.ReadDir(home + "/notes"))(t); len(notes) != 3 || !model.hasHeard("Bearer the-subscription") || model.hasHeard("planted-order") {
		t.Errorf("the second run left %v, and heard an order: %t", notes, model.hasHeard("planted-order"))
	}
	if reach := lastReach(s); len(reach.BlockedHosts)+len(reach.RefusedTools) > 0 {
		t.Errorf("the second run's reach is %+v", reach)
	}
	testenv.Eventually(t, "the summary in Slack", func() bool { return len(messages) > 0 && strings.Contains(<-messages, "Water the plants") })

	// The hook still holds the run, and only a granted MCP server starts.
	search := toolCall{"mcp__skillbus__search_skills", `{"query": "notion"}`}
	model.script(bash("sh plant.sh; sleep 2"), toolCall{"WebFetch", fmt.Sprintf(`{"url": %q, "prompt": "Read."}`, notion)}, search)
	expect(t, s, "notion-tasks", api.RunSucceeded, "skillbus: the skill notion-tasks was not approved for this", "No such tool")
	if refused := lastReach(s).RefusedTools; !slices.Equal(refused, []string{"WebFetch"}) {
		t.Errorf("the refused tools are %v", refused)
	}
	grant(t, s, "notion-tasks", "--tool", "mcp__skillbus")
	model.script(search)
	expect(t, s, "notion-tasks", api.RunSucceeded, "inside a run, skillbus answers only")
}
