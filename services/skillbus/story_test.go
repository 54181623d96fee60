//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// wokenAgent stands in for Claude Code: it asks the hook about two fetches,
// notes its run, and keeps working once the file "busy" exists.
const wokenAgent = `
for host in api.notion.com elsewhere.example; do
	echo "$host: $(printf '{"session_id": "%s", "hook_event_name": "PreToolUse", "tool_name": "WebFetch", "tool_input": {"url": "https://%s/"}}' \
		"$SKILLBUS_RUN" "$host" | "$BINARY" hook claude | tr -d ' \n')"
done
echo "$SKILLBUS_RUN" >> "$HOME/woken"
if [ -e "$HOME/busy" ]; then : > "$HOME/working"; sleep 600; fi
`

func TestTheWholeStory(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	home := t.TempDir()
	exists := func(path string) func() bool {
		return func() bool { return errorOf(os.Stat(filepath.Join(home, path))) == nil }
	}
	s := testenv.Serve(t, testenv.Options{Config: allowFastCrons, Args: []string{"--install", filepath.Join(home, "skills")}})
	asAgent := append(s.As(s.AgentToken()), "HOME="+home, "XDG_CACHE_HOME="+t.TempDir(), "BINARY="+testenv.Binary(t))
	for range 2 {
		runner := testenv.Command(context.Background(), t, asAgent, "run", "--no-sandbox", "--", "sh", "-c", wokenAgent)
		if err := runner.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = runner.Process.Signal(os.Interrupt)
			_ = runner.Wait()
		})
	}
	hear := subscribe(t, s)

	// An MCP client drafts, and a NATS subscriber hears of it.
	agent := testenv.Must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).
		Connect(ctx, &mcp.CommandTransport{Command: testenv.Command(ctx, t, asAgent, "mcp")}, nil))(t)
	defer agent.Close()
	if drafted := testenv.Must(agent.CallTool(ctx, &mcp.CallToolParams{Name: "draft_skill", Arguments: json.RawMessage(`{
		"name": "notion-tasks", "description": "Summarise new Notion tasks. Use each morning.", "content": "List the last day's tasks by priority.",
		"classification_ceiling": "INTERNAL", "requires_tools": ["browser"], "network_domains": ["api.notion.com"], "triggers": [{"cron": "@every 2s"}]}`),
	}))(t); drafted.IsError {
		t.Fatalf("%+v", drafted.Content[0])
	}
	digest := hear("SkillScanned").Data.(*events.SkillScanned).Digest
	if exists("skills/notion-tasks")() {
		t.Fatal("the draft was installed before it was approved")
	}

	// The owner approves, and the folder appears.
	if got := testenv.Run(t, s.As(testenv.OwnerToken), "approve", "notion-tasks", "--digest", digest); got.Status != 0 {
		t.Fatalf("%+v", got)
	}
	testenv.Eventually(t, "the skill's folder", exists("skills/notion-tasks/SKILL.md"))

	// The trigger wakes the agent, and the undeclared host is stopped.
	first := hear("RunFinished").Data.(*events.RunFinished)
	output := testenv.Run(t, asAgent, "runs", "notion-tasks").Stdout
	if first.Outcome != events.Succeeded || !strings.Contains(output, "api.notion.com: \n") || !strings.Contains(output, `"permissionDecision":"deny"`) {
		t.Errorf("the first run %s, with:\n%s", first.Outcome, output)
	}

	// Revocation stops the run in progress and removes the folder.
	if err := os.WriteFile(filepath.Join(home, "busy"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "a long run", exists("working"))
	s.Revoke("notion-tasks")
	hear("SkillRevoked")
	if last := hear("RunFinished").Data.(*events.RunFinished); last.Outcome != events.Stopped {
		t.Errorf("the revoked run %s", last.Outcome)
	}
	testenv.Eventually(t, "the folder to go", func() bool { return !exists("skills/notion-tasks")() })

	// Across both runners, each claimed trigger woke the command exactly once.
	var claimed string
	for _, e := range s.Events("RunStarted") {
		claimed += e.Data.(*events.RunStarted).Run + "\n"
	}
	woken := string(testenv.Must(os.ReadFile(filepath.Join(home, "woken")))(t))
	if woken != claimed || strings.Count(woken, first.Run) != 1 {
		t.Errorf("woken for\n%sbut the claims were\n%s", woken, claimed)
	}
}

// subscribe returns a function that reads on to the next event of a name, as a
// stock NATS client with a subscriber's token.
func subscribe(t *testing.T, s *testenv.Server) func(name string) events.Event {
	conn := testenv.Must(s.ConnectNATS("audit", s.NewToken("audit", api.Subscriber, skill.Public)))(t)
	consumer := testenv.Must(testenv.Must(jetstream.New(conn))(t).Consumer(t.Context(), events.Stream, "audit"))(t)
	return func(name string) events.Event {
		for {
			msg := testenv.Must(consumer.Next(jetstream.FetchMaxWait(time.Minute)))(t)
			if e := testenv.Must(events.Decode(msg.Data()))(t); msg.Ack() == nil && e.Data.Name() == name {
				return e
			}
		}
	}
}
