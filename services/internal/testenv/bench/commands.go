package main

import (
	"os"
	"strings"
	"sync"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// command is a line to run. DIGEST stands for the newest version's, FIRST for an
// earlier one's, NEW for a name not yet used, and LAST for the latest such name.
func (s *fixture) command(token, line string) operation {
	return operation{name: "`" + line + "`", run: func() {
		if strings.Contains(line, "NEW") {
			s.unique()
		}
		words := strings.NewReplacer("DIGEST", s.version.Digest, "FIRST", s.first, "NEW", s.latest(), "LAST", s.latest())
		s.skillbus(token, "", strings.Fields(words.Replace(line))...)
	}}
}

func (s *fixture) commands() []operation {
	agent := func(line string) operation { return s.command(s.libraryToken, line) }
	owner := func(line string) operation { return s.command(testenv.OwnerToken, line) }
	return []operation{
		agent("--help"),
		agent("new NEW"),
		agent("discover drafts/subject"),
		agent("lint drafts/subject"),
		agent("scan drafts/subject"),
		agent("rules"),
		agent("next @daily"),
		agent("connect claude --dry-run"),
		agent("submit drafts/subject").after(func() { s.revise(); s.write() }),
		agent("show subject"),
		agent("diff subject --from FIRST"),
		agent("check subject --tool exec"),
		agent("runs subject").after(s.runOnce),
		{name: "`hook claude`, on a tool", run: func() {
			s.skillbus(s.libraryToken, `{"hook_event_name": "PreToolUse", "session_id": "1", "tool_name": "Bash", "tool_input": {"command": "ls"}}`, "hook", "claude")
		}},
		owner("approve subject --digest DIGEST --rollback --accept-warnings").after(s.withdraw),
		owner("reject subject --reason no").after(s.propose),
		owner("revoke subject --reason no").after(s.activate),
		owner("share subject").after(func() { must(s.owner.Share(s.ctx, subject, false)) }),
		owner("unshare subject").after(func() { must(s.owner.Share(s.ctx, subject, true)) }),
		owner("assign subject library").after(func() { must(s.owner.Assign(s.ctx, subject, agentName)) }),
		owner("trigger subject"),
		owner("rescan subject"),
		owner("token create NEW --role agent"),
		owner("token list"),
		owner("token revoke LAST").after(func() { s.newAgent(s.unique()) }),
		owner("status"),
	}
}

// wholeStore is the commands that cover every skill. They come last, because
// submit leaves every skill pending.
func (s *fixture) wholeStore() []operation {
	agent := func(line string) operation { return s.command(s.libraryToken, line).onAll() }
	owner := func(line string) operation { return s.command(testenv.OwnerToken, line).onAll() }
	named := func(o operation, remark string) operation { o.name += ", " + remark; return o }
	remove := func(folder string) func() { return func() { check(os.RemoveAll(s.path(folder))) } }
	writeOthers := func(version int) {
		for _, other := range s.others {
			other.version = version
			writeSkill(other.bundle(), s.path("drafts", other.name))
		}
	}
	written := sync.OnceFunc(func() { writeOthers(0) })
	synced := sync.OnceFunc(func() { s.sync(s.library, "home/.claude/skills") })
	backedUp := sync.OnceFunc(func() { s.skillbus(testenv.OwnerToken, "", "backup", "kept") })
	return []operation{
		agent("discover drafts").after(written),
		agent("lint drafts").after(written),
		agent("scan drafts").after(written),
		agent("list"),
		named(agent("sync skills"), "into an empty folder").after(remove("skills")),
		named(agent("sync home/.claude/skills"), "idle").after(synced),
		{name: "`hook claude`, on loading a skill", before: synced, run: func() {
			s.skillbus(s.libraryToken, `{"hook_event_name": "PreToolUse", "session_id": "2", "tool_name": "Skill", "tool_input": {"skill": "subject"}}`, "hook", "claude")
		}},
		owner("events"),
		owner("rescan"),
		owner("verify"),
		owner("backup copy").after(remove("copy")),
		owner("restore kept --data restored").after(func() { backedUp(); remove("restored")() }),
		named(agent("submit drafts"), "all new").after(func() {
			s.revise()
			s.write()
			writeOthers(s.serial)
		}),
		named(agent("submit drafts"), "unchanged").after(sync.OnceFunc(func() { written(); must(s.library.Submit(s.ctx, s.draft, api.SubmitOptions{})) })),
	}
}
