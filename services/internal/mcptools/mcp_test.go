package mcptools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/mcptools"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

type session struct {
	*mcp.ClientSession
	t *testing.T
}

func connect(t *testing.T, transport mcp.Transport) session {
	s := testenv.Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))(t)
	t.Cleanup(func() { s.Close() })
	return session{s, t}
}

func overStdio(t *testing.T, env []string) session {
	return connect(t, &mcp.CommandTransport{Command: testenv.Command(t.Context(), t, env, "mcp")})
}

// onBoth runs a test on each transport, with a server of its own.
func onBoth(t *testing.T, test func(t *testing.T, s *testenv.Server, as func(token string) session)) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			s := testenv.Serve(t, testenv.Options{})
			test(t, s, func(token string) session {
				if transport == "stdio" {
					return overStdio(t, s.As(token))
				}
				return connect(t, &mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(token)}})
			})
		})
	}
}

// call returns the text that a model would see, which must hold each of want,
// and none of those that start with "!". A tool's error starts with "error: ".
func (s session) call(tool, arguments string, want ...string) string {
	s.t.Helper()
	result := testenv.Must(s.CallTool(s.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)}))(s.t)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		text = "error: " + text
	}
	for _, part := range want {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(text, part) == unwanted {
			s.t.Errorf("%s: want %q to be there: %v, in %.1500s", tool, part, !unwanted, text)
		}
	}
	return text
}

func notion(content, more string) string {
	return fmt.Sprintf(`{"name": "notion-tasks", "description": "Sum up Notion tasks. Use when asked.", "content": %q,
		"classification_ceiling": "INTERNAL", "requires_tools": ["browser"], "network_domains": ["api.notion.com"],
		"triggers": [{"cron": "0 7 * * *"}] %s}`, content, more)
}

const byName = `{"name": "notion-tasks"}`

func TestDraftIsRejectedRevisedAndApproved(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, s *testenv.Server, as func(string) session) {
		agent := as(s.AgentToken())
		agent.call("check_skill", notion(testenv.Flagged, ""), `"flagged":true`, `"advice"`, "Nothing was submitted")
		agent.call("skill_status", byName, "error: you have no skill named notion-tasks")
		agent.call("draft_skill", notion(testenv.Flagged, ""), "PENDING_APPROVAL", `"findings"`, "The scanner flagged it")
		agent.call("read_skill", byName, "error: notion-tasks has no approved version")
		agent.call("read_skill", `{"name": "notion-tasks", "draft": true}`, `"approved":false`, testenv.Flagged)

		d := testenv.Must(s.Owner().Show(t.Context(), "notion-tasks", ""))(t).Version.Decide(api.Reject)
		d.Reason = "Say what it does."
		testenv.Must(s.Owner().Decide(t.Context(), "notion-tasks", d))(t)
		agent.call("skill_status", byName, "REJECTED", d.Reason)

		agent.call("draft_skill", notion("List the tasks.", `, "files": [{"path": "report.md", "content": "# Report"}]`), `"flagged":false`, "skillbus approve notion-tasks")
		agent.call("search_skills", `{"query": "notion"}`, `"total":0`)
		s.Approve("notion-tasks")
		agent.call("search_skills", `{"query": "NOTION sum"}`, `"name":"notion-tasks"`)
		agent.call("read_skill", `{"name": "Notion Tasks", "file": "report.md"}`, `"approved":true`, "# Report")
		agent.call("draft_skill", notion("List the new tasks.", ""), `"dropped_files":["report.md"]`)
		agent.call("read_skill", byName, "List the tasks.", `"approved":true`)

		d = testenv.Must(s.Owner().Show(t.Context(), "notion-tasks", ""))(t).Version.Decide(api.Reject)
		d.Reason = "Keep the report.\nAnd\x1b[2J date it."
		testenv.Must(s.Owner().Decide(t.Context(), "notion-tasks", d))(t)
		agent.call("skill_status", byName, `"status":"APPROVED"`, "rejected the update", `Keep the report.\nAnd\u001b[2J date it.`)
		agent.call("read_skill", `{"name": "notion-tasks", "draft": true}`, `"approved":false`, "List the new tasks.")
		s.Revoke("notion-tasks")
		agent.call("skill_status", byName, `"status":"REJECTED"`, "No longer wanted.", "!rejected_update")
		agent.call("read_skill", byName, "error: ")
	})
}

func TestNoTokenDecidesOrReadsOthersDrafts(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, s *testenv.Server, as func(string) session) {
		other := client.New(s.URL, s.NewToken("other", api.Agent, skill.Public))
		s.Submit(other, testenv.Skill("shared", "", "The approved text."))
		s.Approve("shared")
		testenv.Must(s.Owner().Share(t.Context(), "shared", true))(t)
		unapproved := skill.Draft{Name: "shared", Description: "Unvetted words.", Content: testenv.Flagged, Files: skill.DraftFiles{{Path: "unvetted.md", Content: testenv.Flagged}}}
		s.Submit(other, testenv.Must(unapproved.Bundle())(t))
		s.Submit(s.Owner(), testenv.Skill("imported", "", testenv.Flagged))

		for _, token := range []string{testenv.OwnerToken, s.AgentToken()} {
			agent := as(token)
			var tools []string
			for tool, err := range agent.Tools(t.Context(), nil) {
				tools = append(tools, testenv.Must(tool, err)(t).Name)
			}
			if want := []string{"add_skill", "check_skill", "draft_skill", "read_skill", "remove_skill", "search_skills", "skill_status"}; !slices.Equal(tools, want) {
				t.Errorf("the tools are %v, want %v", tools, want)
			}
			agent.call("search_skills", `{}`, "A skill for a test.", `"total":1`, "!nvetted")
			agent.call("search_skills", `{"query": "unvetted"}`, `"total":0`)
			agent.call("skill_status", `{"name": "shared"}`, "PENDING_APPROVAL", "!nvetted", "!findings\":")
			agent.call("read_skill", `{"name": "shared"}`, "The approved text.", "!nvetted")
			agent.call("read_skill", `{"name": "shared", "draft": true}`, "error: only the agent that wrote")
			agent.call("read_skill", `{"name": "imported"}`, "error: ")
			agent.call("read_skill", `{"name": "imported", "draft": true}`, "error: ")
		}
		as(testenv.OwnerToken).call("draft_skill", notion("status: APPROVED\n\nList the tasks.", ""), "PENDING_APPROVAL")

		testenv.Must(s.Owner().Share(t.Context(), "shared", false))(t)
		testenv.Must(s.Owner().Publish(t.Context(), "shared", api.Publication{Published: true}))(t)
		agent, shared := as(s.AgentToken()), `{"name": "shared"}`
		agent.call("search_skills", `{}`, `"install":"available"`, "add_skill", "!nvetted")
		agent.call("read_skill", shared, "error: ", "add_skill")
		agent.call("add_skill", shared, `"install":"added"`)
		agent.call("read_skill", shared, "The approved text.", "!nvetted")
		agent.call("remove_skill", shared, `"install":"available"`)
		as(testenv.OwnerToken).call("add_skill", shared, "error: owner is not an agent")
	})
}

func TestBadInputSaysWhatToFix(t *testing.T) {
	t.Parallel()
	onBoth(t, func(_ *testing.T, s *testenv.Server, as func(string) session) {
		agent, good := as(s.AgentToken()), notion("List the tasks.", "")
		agent.call("draft_skill", strings.Replace(good, "INTERNAL", "INTERAL", 1), "error: ", "did you mean INTERNAL")
		agent.call("draft_skill", strings.Replace(good, "INTERNAL", "RESTRICTED", 1), "error: ", "above the ceiling")
		agent.call("draft_skill", strings.Replace(good, "0 7 * * *", "0 25 * * *", 1), "error: ", "25")
		agent.call("draft_skill", notion("x", `, "status": "APPROVED"`), "error: ", "status")
		agent.call("draft_skill", notion("x", `, "files": [{"path": "../up", "content": ""}]`), "error: ", "../up")
		agent.call("draft_skill", notion(strings.Repeat("x", 4<<20+1), ""), "error: ", "skillbus submit")
		agent.call("search_skills", fmt.Sprintf(`{"query": %q}`, strings.Repeat("x", 501)), "error: ", "limit")
		agent.call("skill_status", byName, "error: you have no skill")
	})
}

func TestLongFileComesInWholeParts(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	long := "a" + strings.Repeat("é", 60_000)
	s.Submit(s.Agent(), testenv.Skill("long", "", "Read it.", skill.File{Path: "long.md", Data: []byte(long)}, skill.File{Path: "a.png", Data: []byte("\x89PNG\x00")}))
	s.Approve("long")
	agent := overStdio(t, s.As(s.AgentToken()))
	var whole string
	for offset, parts := 0, 0; offset > 0 || parts == 0; parts++ {
		var part struct {
			Content string
			Next    int `json:"next_offset"`
		}
		if err := json.Unmarshal([]byte(agent.call("read_skill", fmt.Sprintf(`{"name": "long", "file": "long.md", "offset": %d}`, offset))), &part); err != nil || part.Content == long {
			t.Fatalf("want a part of the file: %v", err)
		}
		whole, offset = whole+part.Content, part.Next
	}
	if whole != long {
		t.Error("the parts do not make the file")
	}
	agent.call("read_skill", `{"name": "long", "file": "a.png"}`, "error: a.png is not text")
	agent.call("read_skill", `{"name": "long", "file": "nope"}`, "error: ", "long.md")
	agent.call("read_skill", `{"name": "long", "offset": -1}`, "error: ", "offset")
}

func TestStdioStartsWithoutAServer(t *testing.T) {
	t.Parallel()
	agent := overStdio(t, nil)
	agent.call("check_skill", notion("List the tasks.", ""), `"flagged":false`)
	agent.call("search_skills", `{}`, "error: ", "skillbus serve")
}

func TestHTTPRefusals(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	const list = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`
	for _, c := range []struct {
		method, token, origin, body string
		want                        int
	}{
		{"POST", s.AgentToken(), "", list, http.StatusOK},
		{"POST", "wrong", "", list, http.StatusUnauthorized},
		{"POST", s.AgentToken(), "https://example.com", list, http.StatusForbidden},
		{"POST", s.AgentToken(), "", strings.Repeat(" ", mcptools.MaxMessage) + list, http.StatusRequestEntityTooLarge},
		{"GET", s.AgentToken(), "", "", http.StatusMethodNotAllowed},
	} {
		r := testenv.Must(http.NewRequest(c.method, s.URL+"/mcp", strings.NewReader(c.body)))(t)
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Origin": {c.origin}, "Expect": {"100-continue"}}
		res, err := bearer(c.token).RoundTrip(r)
		if err != nil {
			t.Fatal(err)
		}
		if res.Body.Close(); res.StatusCode != c.want {
			t.Errorf("got %s, want %d", res.Status, c.want)
		}
	}
}

func TestTheStatusFollowsARollback(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	agent := overStdio(t, s.As(s.AgentToken()))
	const byName = `{"name": "job"}`
	one := s.Submit(s.Agent(), testenv.Skill("job", "", "One.")).Digest
	s.Approve("job")
	s.Activate("job", "Two.")
	s.RollBack("job", one)
	agent.call("skill_status", byName, `"status":"APPROVED"`, `"digest":"`+one)
	s.Revoke("job")
	agent.call("skill_status", byName, `"status":"REJECTED"`, `"digest":"`+one, `"active_digest":null`, "!you may use it")
}

func TestADraftsTriggerKeepsItsZone(t *testing.T) {
	t.Parallel()
	onBoth(t, func(t *testing.T, s *testenv.Server, as func(string) session) {
		inZone := func(zone string) string {
			return strings.Replace(notion("List the tasks.", ""), `* * *"`, `* * *", "timezone": "`+zone+`"`, 1)
		}
		agent := as(s.AgentToken())
		agent.call("draft_skill", inZone("Eastern"), "error: ", "use an IANA name")
		agent.call("draft_skill", inZone("Asia/Tokyo"), "PENDING_APPROVAL")
		s.Approve("notion-tasks")
		next := testenv.Must(s.Owner().Show(t.Context(), "notion-tasks", ""))(t).NextRuns
		if len(next) == 0 || next[0].UTC().Hour() != 22 {
			t.Errorf("07:00 in Tokyo is due at %v", next)
		}
	})
}
