package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// fields is a small draft of another skill, for the doors that take no folder.
func (s *fixture) fields() json.RawMessage {
	return must(json.Marshal(skill.Draft{Name: "by-fields", Description: "A skill sent as fields.", Content: prose(0, medianSize) + s.unique()}))
}

// routes calls the HTTP API through the Go client, and drafts over NATS.
func (s *fixture) routes() []operation {
	ctx, agent, owner := s.ctx, s.library, s.owner
	route := func(name string, run func()) operation { return operation{name: "`" + name + "`", run: run} }
	conn := must(nats.Connect(s.natsURL, nats.Token(s.libraryToken), nats.CustomInboxPrefix("_INBOX."+libraryName)))
	s.closers = append(s.closers, conn.Close)
	var shared, added bool
	var draft json.RawMessage
	return []operation{
		{name: "A draft over NATS", before: func() { draft = s.fields() }, run: func() {
			var receipt api.Receipt
			reply := must(conn.RequestWithContext(ctx, events.Drafts+"."+libraryName, draft))
			if check(json.Unmarshal(reply.Data, &receipt)); receipt.Digest == "" {
				panic(string(reply.Data))
			}
		}},
		route("POST /v1/drafts", func() { must(agent.Submit(ctx, s.draft, api.SubmitOptions{})) }).after(func() { s.refresh(); s.revise() }),
		route("POST /v1/drafts?wait=true", func() { must(agent.Submit(ctx, s.draft, api.SubmitOptions{Wait: true})) }).after(s.revise),
		route("GET /v1/skills", func() { must(agent.Page(ctx, api.Query{})) }),
		route("GET /v1/skills?search=", func() { must(agent.Page(ctx, api.Query{Search: subject})) }).onAll(),
		route("GET /v1/skills?sort=relevance", func() { must(owner.Page(ctx, api.Query{Search: "s", Sort: api.ByRelevance})) }).onAll(),
		route("GET /v1/selection", func() { must(owner.Selection(ctx, api.Query{})) }).onAll(),
		route("GET /v1/skills/{name}", func() { must(agent.Show(ctx, subject, "")) }),
		route("GET …/archive", func() { must(agent.Download(ctx, subject, s.version.Digest)) }),
		route("GET …/diff", func() { must(agent.Diff(ctx, subject, s.first, "")) }),
		route("GET …/grant", func() { must(agent.Grant(ctx, subject)) }),
		route("GET …/check", func() { must(agent.Check(ctx, subject, api.Use{Tools: []string{"exec"}})) }),
		route("POST …/decisions", func() { must(owner.Decide(ctx, subject, s.decision(api.Approve))) }).after(s.withdraw),
		route("PUT …/sharing", func() { shared = !shared; must(owner.Share(ctx, subject, shared)) }),
		route("PUT …/agent", func() { must(owner.Assign(ctx, subject, libraryName)) }).after(func() { must(owner.Assign(ctx, subject, agentName)) }),
		route("POST …/rescan", func() { must(owner.Rescan(ctx, subject)) }),
		route("POST …/runs", s.trigger),
		route("POST …/runs/{run}/claim", s.claim).after(func() { s.finishAny(); s.trigger() }),
		route("POST …/runs/{run}/finish", s.finish).after(func() { s.finishAny(); s.trigger(); s.claim() }),
		route("GET …/runs", func() { must(agent.Runs(ctx, subject)) }),
		route("GET …/runs/{run}", func() { must(agent.AwaitRun(ctx, s.run)) }).after(s.runOnce),
		route("GET …/runs/{run}/output", func() { must(agent.RunOutput(ctx, s.run)) }).after(s.runOnce),
		route("GET /v1/runs/offered", func() { must(agent.Offers(ctx, false)) }),
		route("GET /v1/runs/troubled", func() { must(owner.TroubledRuns(ctx)) }),
		route("GET /v1/delivery", func() { must(agent.Delivery(ctx, "")) }).onAll(),
		route("GET /v1/catalog", func() { must(agent.Catalog(ctx, subject)) }).onAll(),
		route("PUT /v1/catalog/{name}", func() { added = !added; must(owner.Choose(ctx, subject, api.Choice{Added: added, Agent: agentName})) }).
			after(func() { must(owner.Publish(ctx, subject, api.Publication{Published: true})) }),
		route("GET /v1/activity", func() { must(owner.Activity(ctx, api.ActivityQuery{})) }),
		route("GET /v1/activity?skill=", func() { must(owner.Activity(ctx, api.ActivityQuery{Skill: seedName(0)})) }).onAll(),
		route("GET /v1/me", func() { must(agent.Me(ctx)) }),
		route("GET /v1/tokens", func() { must(owner.Tokens(ctx)) }),
		route("POST /v1/tokens", func() { s.newAgent(s.unique()) }),
		route("DELETE /v1/tokens/{name}", func() { must(owner.RevokeToken(ctx, s.latest())) }).after(func() { s.newAgent(s.unique()) }),
		route("GET /v1/status", func() { must(owner.Health(ctx)) }),
	}
}

func readPage(res *http.Response, err error) string {
	defer must(res, err).Body.Close()
	page := string(must(io.ReadAll(res.Body)))
	if res.StatusCode >= 300 {
		panic(fmt.Sprintf("%s: %s\n%s", res.Request.URL, res.Status, page))
	}
	return page
}

// withKey sends a session's key, as the pages' script does.
type withKey string

func (key withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Skillbus-Key", string(key))
	return http.DefaultTransport.RoundTrip(r)
}

// pages loads each page as a signed-in browser does, without drawing it. A
// form's time includes the page that it leads to.
func (s *fixture) pages() []operation {
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	welcome := readPage(browser.PostForm(s.server.URL+"/login", url.Values{"token": {testenv.OwnerToken}})) //nolint:bodyclose // readPage does
	key := regexp.MustCompile(`[A-Z2-7]{52}`).FindString(welcome)
	browser.Transport = withKey(key)
	get := func(path string) operation {
		return operation{name: "Page `" + path + "`", run: func() {
			readPage(browser.Get(s.server.URL + strings.ReplaceAll(path, "FIRST", s.first))) //nolint:bodyclose // readPage does
		}}
	}
	post := func(path string, form func() url.Values) operation {
		return operation{name: "Form `" + path + "`", run: func() {
			values := form()
			values.Set("key", key)
			readPage(browser.PostForm(s.server.URL+strings.ReplaceAll(path, "RUN", s.run.ID), values)) //nolint:bodyclose // readPage does
		}}
	}
	empty := func() url.Values { return url.Values{} }
	return []operation{
		// A form is refused without a session, where a page would ask to sign in.
		post("/tokens", func() url.Values { return url.Values{"name": {s.unique()}, "role": {"agent"}, "ceiling": {"PUBLIC"}} }),
		post("/skills/subject/decisions", func() url.Values {
			return url.Values{"id": {s.unique()}, "verb": {"revoke"}, "digest": {s.version.Digest}, "reason": {"no"}}
		}).after(s.activate),
		post("/skills/subject/runs", empty),
		post("/skills/subject/runs/RUN", empty).after(s.runOnce),
		get("/login"),
		get("/"),
		get("/?status=all"),
		get("/skills/subject"),
		get("/skills/subject/file?path=SKILL.md"),
		get("/skills/subject/change?path=SKILL.md&from=FIRST"),
		get("/schedule").onAll(),
		get("/tokens"),
		get("/live"),
		get("/healthz"),
		get("/metrics"),
	}
}

// tools calls each MCP tool on a running skillbus mcp.
func (s *fixture) tools() []operation {
	transport := &mcp.CommandTransport{Command: s.prepare(s.libraryToken, "mcp")}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(s.ctx, transport, nil))
	s.closers = append(s.closers, func() { _ = session.Close() })
	tool := func(name string, arguments func() json.RawMessage) operation {
		return operation{name: "MCP `" + name + "`", run: func() {
			if result := must(session.CallTool(s.ctx, &mcp.CallToolParams{Name: name, Arguments: arguments()})); result.IsError {
				panic(name + ": " + string(must(json.Marshal(result))))
			}
		}}
	}
	named := func() json.RawMessage { return []byte(`{"name": "subject"}`) }
	return []operation{
		tool("check_skill", s.fields),
		tool("draft_skill", s.fields),
		tool("skill_status", named),
		tool("read_skill", named),
		tool("search_skills", func() json.RawMessage { return []byte(`{"query": "subject"}`) }).onAll(),
	}
}
