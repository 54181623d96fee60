package gateway_test

import (
	"slices"
	"testing"
)

// The callers, as a set. The skills that they try are in the scope data, and belong
// to holder unless a fixture says otherwise.
type callers []string

var (
	owner      = callers{"olga"}
	reviewer   = callers{"data-lead"}
	outsider   = callers{"other-lead"} // reviews another scope
	auditor    = callers{"audrey"}
	member     = callers{"mel"}
	holder     = callers{"bot"}
	stranger   = callers{"other-bot"}
	subscriber = callers{"listener"}
	signedOut  = callers{"nobody"}

	noOne     = callers{}
	deciders  = slices.Concat(owner, reviewer)
	auditors  = slices.Concat(owner, auditor)
	overseers = slices.Concat(deciders, auditor)
	insiders  = slices.Concat(overseers, holder)
	people    = slices.Concat(overseers, outsider, member)
	proposers = slices.Concat(deciders, outsider, member)
	hosts     = slices.Concat(owner, member) // of agents of their own
	agents    = slices.Concat(holder, stranger)
	authors   = slices.Concat(proposers, agents)
	readers   = slices.Concat(people, agents)
	withToken = slices.Concat(readers, subscriber)
	everyone  = slices.Concat(withToken, signedOut)
)

// row is one action. Its request and body take what the fixture has, in braces.
type row struct {
	request string
	may     callers
	on      fixture
	body    string
	// done, if set, tells an answer that did it from one that did not.
	done string
}

const (
	draftJSON    = `{"name": "{new}", "description": "A skill for a test.", "content": "Say hello."}`
	decisionJSON = `{"id": "{new}", "digest": "{digest}", "scan": "{scan}", "reason": "No.", "verb": `
	decisionForm = "id={new}&digest={digest}&scan={scan}&revision={revision}&reason=No.&verb="
	bulkJSON     = `{"skills": [{"name": "{full}", "digest": "{digest}", "scan": "{scan}"}], "action": "approve"}`
	bulkForm     = "draft={name}+{digest}+{scan}&reason=No.&verb="
	bulkDone     = `"done":true`
	challenge    = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
)

var apiRows = []row{
	{request: "POST /v1/drafts?wait=true", may: authors, body: draftJSON},
	{request: "POST /v1/drafts?wait=true&agent=bot", may: slices.Concat(owner, holder), body: draftJSON},
	{request: "GET /v1/skills", may: readers, on: updated},
	{request: "GET /v1/skills/{name}", may: insiders, on: updated},
	{request: "GET /v1/skills/{name}", may: slices.Concat(auditors, member), on: proposed},
	{request: "GET /v1/skills/{name}/archive", may: insiders, on: updated},
	{request: "GET /v1/skills/{name}/diff", may: insiders, on: updated},
	{request: "GET /v1/skills/{name}/grant", may: insiders, on: updated},
	{request: "GET /v1/skills/{name}/check?tool=exec", may: insiders, on: updated},
	{request: "GET /v1/delivery", may: readers, on: updated},
	{request: "POST /v1/skills/{name}/decisions", may: deciders, on: pending, body: decisionJSON + `"approve"}`},
	{request: "POST /v1/skills/{name}/decisions", may: owner, on: proposed, body: decisionJSON + `"approve"}`},
	{request: "POST /v1/skills/{name}/decisions", may: deciders, on: pending, body: decisionJSON + `"reject"}`},
	{request: "POST /v1/skills/{name}/decisions", may: deciders, on: active, body: decisionJSON + `"revoke"}`},
	{request: "POST /v1/skills/{name}/decisions", may: deciders, on: active, body: decisionJSON + `"grant", "unconfined": true}`},
	{request: "GET /v1/selection", may: slices.Concat(overseers, outsider)},
	{request: "POST /v1/bulk", may: deciders, on: pending, body: bulkJSON, done: bulkDone},
	{request: "POST /v1/skills/{name}/rescan", may: deciders, on: pending},
	{request: "POST /v1/skills/{name}/erasures", may: owner, on: pending, body: `{"reason": "A secret."}`},
	{request: "PUT /v1/skills/{name}/sharing", may: owner, on: plain, body: `{"shared": true}`},
	{request: "PUT /v1/skills/{name}/agent", may: owner, on: plain, body: `{"agent": "other-bot"}`},

	{request: "PUT /v1/skills/{name}/publication", may: owner, on: plain, body: `{"published": true}`},
	{request: "GET /v1/catalog?show=all", may: readers, on: published},
	{request: "PUT /v1/catalog/{name}", may: slices.Concat(owner, stranger), on: published, body: `{"added": true, "agent": "other-bot"}`},
	{request: "PUT /v1/catalog/{name}", may: slices.Concat(owner, member), on: forMembersAgent, body: `{"added": true, "agent": "{agent}"}`},
	{request: "GET /.well-known/agent-skills/index.json", may: everyone, on: published},
	{request: "GET /.well-known/agent-skills/{archive}", may: everyone, on: published},

	{request: "POST /v1/skills/{name}/runs", may: deciders, on: active},
	{request: "GET /v1/skills/{name}/runs", may: insiders, on: blocked},
	{request: "GET /v1/skills/{name}/runs/{run}", may: insiders, on: blocked},
	{request: "GET /v1/skills/{name}/runs/{run}/output", may: insiders, on: blocked},
	{request: "GET /v1/skills/{name}/runs/{run}/grant", may: insiders, on: running},
	{request: "GET /v1/runs/troubled", may: readers, on: blocked},
	{request: "GET /v1/runs/offered", may: agents},
	{request: "POST /v1/skills/{name}/runs/{run}/claim", may: holder, on: triggered, body: `{"runner": "r", "seconds": 600}`},
	{request: "POST /v1/skills/{name}/runs/{run}/finish", may: holder, on: running, body: `{"runner": "r", "outcome": "succeeded"}`},

	{request: "GET /v1/sources", may: auditors},
	{request: "GET /v1/sources/{scope}", may: auditors, on: source},
	{request: "POST /v1/sources", may: owner, on: source, body: `{"scope": "{scope}", "url": "{url}", "follow_seconds": 60}`},
	{request: "POST /v1/sources/{scope}/pull", may: owner, on: source},
	{request: "DELETE /v1/sources/{scope}", may: owner, on: source},
	{request: "POST /v1/skills/{name}/keep", may: deciders, on: deletedUpstream},

	{request: "PUT /v1/report", may: readers, body: `{"host": "desk", "folder": "/skills", "skills": []}`},
	{request: "GET /v1/fleet", may: people, on: machine},
	{request: "GET /v1/fleet/use", may: slices.Concat(overseers, outsider)},
	{request: "DELETE /v1/fleet/machines/{id}", may: owner, on: machine},

	{request: "GET /v1/me", may: withToken},
	{request: "POST /v1/login", may: noOne, body: `{"code": "{token}"}`},
	{request: "GET /v1/login", may: everyone},
	{request: "GET /v1/tokens", may: slices.Concat(auditors, member)},
	{request: "GET /v1/tokens", may: auditors, done: `"role":"subscriber"`},
	{request: "POST /v1/tokens", may: hosts, body: `{"name": "{new}", "role": "agent"}`},
	{request: "POST /v1/tokens", may: owner, body: `{"name": "{new}", "role": "owner"}`},
	{request: "POST /v1/tokens", may: owner, body: `{"name": "{new}", "role": "subscriber"}`},
	{request: "DELETE /v1/tokens/{name}", may: slices.Concat(owner, member), on: membersAgent},
	{request: "POST /v1/tokens", may: owner, body: `{"name": "{new}", "role": "reviewer"}`},
	{request: "DELETE /v1/tokens/{name}", may: owner, on: spareToken},

	{request: "GET /v1/events", may: slices.Concat(auditors, subscriber)},
	{request: "GET /v1/events", may: auditors, done: "TokenCreated"},
	{request: "GET /v1/activity", may: auditors},
	{request: "GET /v1/activity/export?format=json", may: auditors},
	{request: "GET /v1/verification", may: auditors},
	{request: "GET /v1/backup", may: owner},
	{request: "POST /v1/resume", may: owner},
	{request: "GET /v1/status", may: withToken},
	{request: "GET /v1/openapi.yaml", may: everyone},
	{request: "POST /mcp", may: withToken, body: `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`},
	{request: "GET /mcp", may: noOne},
}

var pageRows = []row{
	{request: "GET /static/{file}", may: everyone},
	{request: "GET /login", may: everyone, done: "current-password"},
	{request: "POST /continue", may: everyone},
	{request: "GET /{$}?status=all", may: people, on: blocked},
	{request: "GET /live", may: people},
	{request: "GET /frame", may: people},
	{request: "GET /schedule", may: people},
	{request: "POST /resume", may: owner},

	{request: "GET /skills/{name}?digest={digest}", may: overseers, on: updated},
	{request: "GET /skills/{name}?digest={digest}", may: overseers, on: blocked},
	{request: "GET /skills/{name}?digest={digest}", may: slices.Concat(auditors, member), on: proposed},
	{request: "GET /skills/{name}/file?digest={digest}&path=SKILL.md", may: overseers, on: updated},
	{request: "GET /skills/{name}/change?digest={digest}&from={active}&path=SKILL.md", may: overseers, on: updated},
	{request: "GET /skills/{name}/history", may: overseers, on: updated},
	{request: "POST /skills/{name}/permission", may: overseers, on: pending, body: "kind=host&value=example.com"},
	{request: "POST /skills/{name}/decisions", may: deciders, on: pending, body: decisionForm + "approve"},
	{request: "POST /skills/{name}/decisions", may: deciders, on: pending, body: decisionForm + "reject"},
	{request: "POST /skills/{name}/decisions", may: deciders, on: active, body: decisionForm + "revoke"},
	{request: "POST /skills/{name}/decisions", may: deciders, on: active, body: decisionForm + "grant&unconfined=on"},
	{request: "GET /skills/{name}/next?digest={digest}", may: overseers, on: pending},
	{request: "GET /selection", may: slices.Concat(overseers, outsider)},
	{request: "POST /bulk", may: deciders, on: pending, body: bulkForm + "approve", done: bulkDone},
	{request: "POST /bulk", may: slices.Concat(owner, outsider), on: elsewhere, body: bulkForm + "approve", done: bulkDone},
	{request: "POST /bulk", may: deciders, on: pending, body: bulkForm + "reject", done: bulkDone},
	{request: "POST /bulk", may: owner, on: pending, body: bulkForm + "publish", done: bulkDone},
	{request: "POST /skills/{name}/runs/{run}/dismissal", may: deciders, on: blocked},
	{request: "POST /dismissals", may: slices.Concat(deciders, outsider), body: "ended=2000-01-01T00:00:00Z"},
	{request: "GET /skills/{name}/erase?digest={digest}", may: owner, on: updated},
	{request: "POST /skills/{name}/erasures", may: owner, on: pending, body: "digest={digest}&reason=A+secret.&confirmed=on"},
	{request: "POST /skills/{name}/sharing", may: owner, on: plain, body: "shared=true"},
	{request: "POST /skills/{name}/agent", may: owner, on: plain, body: "agent=other-bot"},

	{request: "POST /skills/{name}/publication", may: owner, on: plain, body: "published=true"},
	{request: "GET /catalog", may: people, on: published},
	{request: "POST /catalog", may: owner, on: published, body: "skill={name}&added=true&agent=other-bot"},
	{request: "POST /catalog", may: hosts, on: forOwnAgent, body: "skill={name}&added=true&agent={agent}"},

	{request: "GET /runs", may: people, on: blocked},
	{request: "POST /skills/{name}/runs", may: deciders, on: active},
	{request: "GET /skills/{name}/runs/{run}", may: overseers, on: blocked},
	{request: "POST /skills/{name}/runs/{run}", may: overseers, on: blocked},
	{request: "POST /skills/{name}/runs/{run}/allow", may: deciders, on: blocked, body: "host=example.com&digest={digest}&revision={revision}"},

	{request: "GET /sources", may: auditors, on: source},
	{request: "POST /sources", may: owner, on: source, body: "scope={scope}&url={url}&follow=60"},
	{request: "POST /sources/{scope}/pull", may: owner, on: source},
	{request: "POST /sources/{scope}/remove", may: owner, on: source},
	{request: "POST /skills/{name}/deletion", may: deciders, on: deletedUpstream, body: "verb=keep&digest={digest}"},

	{request: "GET /fleet", may: people, on: machine},
	{request: "GET /fleet/use", may: slices.Concat(overseers, outsider)},
	{request: "GET /fleet/machines/{id}", may: overseers, on: machine},
	{request: "POST /fleet/machines/{id}/forget", may: owner, on: machine},
	{request: "GET /activity", may: auditors},
	{request: "GET /activity/export?format=csv", may: auditors},

	{request: "GET /tokens", may: people},
	{request: "GET /tokens", may: auditors, done: subscriber[0]},
	{request: "POST /tokens", may: hosts, body: "name={new}&role=agent"},
	{request: "POST /tokens/{name}/revoke", may: slices.Concat(owner, member), on: membersAgent},
	{request: "POST /tokens/{name}/revoke", may: hosts, on: ownAgent},
	{request: "GET /login/provider", may: everyone},
	// Without the provider's word, it only sends on those who are already signed in.
	{request: "GET /login/callback", may: people},
	{request: "GET /login/terminal?challenge=" + challenge, may: people},
	{request: "POST /login/terminal", may: people, body: "challenge=" + challenge},
	{request: "POST /tokens", may: owner, body: "name={new}&role=reviewer"},
	{request: "POST /tokens/{name}/revoke", may: owner, on: spareToken},
	// These come last, since each changes a caller's session or token.
	{request: "POST /login", may: people, body: "token={token}"},
	{request: "POST /my-token", may: people},
	{request: "POST /logout", may: everyone},
}

// No tool gives a person's token the text of another's draft, and none decides.
var mcpRows = []row{
	{request: "check_skill", may: withToken, body: draftJSON},
	{request: "draft_skill", may: authors, body: draftJSON},
	{request: "skill_status", may: insiders, on: updated, body: `{"name": "{full}"}`},
	{request: "search_skills", may: readers, on: published, body: `{}`},
	{request: "read_skill", may: insiders, on: active, body: `{"name": "{full}"}`},
	{request: "read_skill", may: holder, on: pending, body: `{"name": "{full}", "draft": true}`},
	{request: "read_skill", may: member, on: proposed, body: `{"name": "{full}", "draft": true}`},
	{request: "add_skill", may: agents, on: published, body: `{"name": "{full}"}`},
	{request: "remove_skill", may: stranger, on: added, body: `{"name": "{full}"}`},
}

// A request that ends in a dot stands for every subject in the code that starts with it.
var natsRows = []row{
	{request: "skillbus.drafts.{me}", may: agents, body: draftJSON},
	{request: "skillbus.drafts.bot", may: holder, body: draftJSON},
	{request: "$JS.API.CONSUMER.INFO.SKILLBUS.{me}", may: subscriber},
	{request: "$JS.API.CONSUMER.MSG.NEXT.SKILLBUS.{me}", may: subscriber},
	{request: "$JS.ACK.SKILLBUS.{me}.1.1.1.1.0", may: subscriber, body: "+WPI"},
	{request: "skillbus.commands.", may: noOne},
	{request: "skillbus.events.", may: noOne},
	{request: "skillbus.server.", may: noOne},
	{request: "skillbus.archives.", may: noOne},
	{request: "skillbus.reports.", may: noOne},
	{request: "skillbus.signins.", may: noOne},
	{request: "skillbus.door.", may: noOne},
	{request: "skillbus.system.", may: noOne},
	{request: "skillbus.mark", may: noOne},
}

// TestEveryActionAsEveryRole has each caller try each row through its door. Those
// who may must succeed. The others must be refused, change nothing and learn nothing.
func TestEveryActionAsEveryRole(t *testing.T) {
	t.Parallel()
	w := newTeam(t)
	w.tryAll("HTTP", apiRows, routesIn(t, "."), w.overHTTP)
	w.tryAll("MCP", mcpRows, w.tools(), w.overMCP)
	w.tryAll("NATS", natsRows, subjectsInCode(t), w.overNATS)
	w.tryAll("pages", pageRows, routesIn(t, "pages", "sso"), w.inThePages)
}
