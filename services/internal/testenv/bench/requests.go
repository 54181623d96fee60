package main

import (
	"encoding/json"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

const byFields = "by-fields"

// rejectFields leaves the library room for a pending draft of each of 10,000 skills.
func (s *fixture) rejectFields() {
	detail, err := s.owner.Show(s.ctx, byFields, "")
	if api.CodeOf(err) == api.NotFound || must(detail, err).Version.Standing != api.Pending {
		return
	}
	rejection := detail.Version.Decide(api.Reject)
	rejection.Reason = "Timing."
	must(s.owner.Decide(s.ctx, byFields, rejection))
}

// fields is a small draft of another skill, for the doors that take no folder.
func (s *fixture) fields() json.RawMessage {
	return must(json.Marshal(skill.Draft{Name: byFields, Description: "A skill sent as fields.", Content: prose(0, medianSize) + s.unique()}))
}

func route(name string, run func()) operation { return operation{name: "`" + name + "`", run: run} }

// routes calls the HTTP API through the Go client, and drafts over NATS.
func (s *fixture) routes() []operation {
	ctx, agent, owner := s.ctx, s.library, s.owner
	conn := must(nats.Connect(s.natsURL, nats.Token(s.libraryToken), nats.CustomInboxPrefix("_INBOX."+libraryName)))
	s.closers = append(s.closers, conn.Close)
	var shared, published, added bool
	var reported api.Reported
	report := func() {
		held := []api.Held{{Name: subject, Digest: s.version.Digest}}
		reported = must(agent.Report(ctx, api.Report{Host: "bench", Folder: "/skills", Problem: s.unique(), Skills: held}))
	}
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
		route("PUT …/publication", func() { published = !published; s.publish(published) }),
		route("PUT /v1/catalog/{name}", func() { added = !added; must(owner.Choose(ctx, subject, api.Choice{Added: added, Agent: agentName})) }).
			after(func() { must(owner.Share(ctx, subject, false)); s.publish(true) }),
		route("GET /v1/activity", func() { must(owner.Activity(ctx, api.ActivityQuery{})) }),
		route("GET /v1/activity?skill=", func() { must(owner.Activity(ctx, api.ActivityQuery{Skill: seedName(0)})) }).onAll(),
		route("GET /v1/activity/export", func() {
			export := must(owner.ExportActivity(ctx, api.ActivityQuery{}, api.ExportFormat("csv")))
			defer export.Close()
			must(io.Copy(io.Discard, export))
		}).onAll(),
		route("PUT /v1/report", report).onAll(),
		route("DELETE /v1/fleet/machines/{id}", func() { must(owner.ForgetMachine(ctx, reported.ID)) }).after(report),
		route("GET /v1/me", func() { must(agent.Me(ctx)) }),
		route("GET /v1/tokens", func() { must(owner.Tokens(ctx)) }),
		route("POST /v1/tokens", func() { s.newAgent(s.unique()) }),
		route("DELETE /v1/tokens/{name}", func() { must(owner.RevokeToken(ctx, s.latest())) }).after(func() { s.newAgent(s.unique()) }),
		route("GET /v1/status", func() { must(owner.Health(ctx)) }),
	}
}

// tools calls each MCP tool on a running skillbus mcp.
func (s *fixture) tools() []operation {
	start := func(token string) *mcp.ClientSession {
		transport := &mcp.CommandTransport{Command: s.prepare(token, "mcp")}
		session := must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(s.ctx, transport, nil))
		s.closers = append(s.closers, func() { _ = session.Close() })
		return session
	}
	library, other := start(s.libraryToken), start(s.agentToken)
	tool := func(session *mcp.ClientSession, name string, arguments func() json.RawMessage) operation {
		return operation{name: "MCP `" + name + "`", run: func() {
			if result := must(session.CallTool(s.ctx, &mcp.CallToolParams{Name: name, Arguments: arguments()})); result.IsError {
				panic(name + ": " + string(must(json.Marshal(result))))
			}
		}}
	}
	named := func() json.RawMessage { return []byte(`{"name": "subject"}`) }
	return []operation{
		tool(library, "check_skill", s.fields),
		tool(library, "draft_skill", s.fields),
		tool(library, "skill_status", named),
		tool(library, "read_skill", named).with("of a new version").after(func() { s.propose(); s.activate() }),
		tool(library, "read_skill", named).with("again"),
		tool(other, "add_skill", named).after(func() { s.choose(false) }),
		tool(other, "remove_skill", named).after(func() { s.choose(true) }),
		tool(library, "search_skills", func() json.RawMessage { return []byte(`{"query": "subject"}`) }).onAll(),
	}
}
