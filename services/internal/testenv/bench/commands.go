package main

import (
	"fmt"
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
		owner("grant subject"),
		owner("grant subject --host NEW.example.com"),
		agent("consent subject --yes").after(func() {
			s.skillbus(testenv.OwnerToken, "", "grant", subject, "--secret", fmt.Sprint("SECRET_", s.nextSerial()))
		}),
		{name: "`secret set TOKEN`", run: func() { s.skillbus(s.libraryToken, s.unique(), "secret", "set", "TOKEN") }},
		agent("secret list"),
		agent("secret remove TOKEN").after(func() { s.skillbus(s.libraryToken, s.unique(), "secret", "set", "TOKEN") }),
		owner("unpublish subject").after(func() { s.publish(true) }),
		owner("publish subject").after(func() { s.publish(false) }),
		agent("catalog subject").onAll(),
		s.command(s.agentToken, "add subject").after(func() { s.choose(false) }),
		s.command(s.agentToken, "remove subject").after(func() { s.choose(true) }),
		owner("trigger subject"),
		owner("rescan subject"),
		owner("token create NEW --role agent"),
		owner("token list"),
		owner("token revoke LAST").after(func() { s.newAgent(s.unique()) }),
		owner("status"),
		owner("resume"),
	}
}

// wholeStore is the commands that cover every skill. They come last, because
// submit leaves every skill pending.
func (s *fixture) wholeStore() []operation {
	agent := func(line string) operation { return s.command(s.libraryToken, line).onAll() }
	owner := func(line string) operation { return s.command(testenv.OwnerToken, line).onAll() }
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
		agent("sync skills").with("into an empty folder").after(remove("skills")),
		agent("sync home/.claude/skills").with("idle").after(synced),
		{name: "`hook claude`, on loading a skill", before: synced, run: func() {
			s.skillbus(s.libraryToken, `{"hook_event_name": "PreToolUse", "session_id": "2", "tool_name": "Skill", "tool_input": {"skill": "subject"}}`, "hook", "claude")
		}},
		s.command(s.libraryToken, "edit subject").with("unchanged").after(synced),
		owner("fleet").after(synced),
		s.command(testenv.OwnerToken, "fleet subject").after(synced),
		owner("fleet --use").after(synced),
		route("GET /v1/fleet", func() { must(s.owner.Fleet(s.ctx, api.FleetQuery{})) }).onAll().after(synced),
		route("GET /v1/fleet/use", func() { must(s.owner.FleetUse(s.ctx)) }).onAll().after(synced),
		s.page("/fleet").onAll().after(synced),
		s.page("/fleet/use").onAll().after(synced),
		s.page("/fleet?skill=subject").onAll().after(synced),
		owner("events"),
		owner("rescan"),
		owner("verify"),
		owner("backup copy").after(remove("copy")),
		owner("restore kept --data restored").after(func() { backedUp(); remove("restored")() }),
		agent("submit drafts").with("all new").after(func() {
			s.rejectFields()
			s.revise()
			s.write()
			writeOthers(s.serial)
		}),
		agent("submit drafts").with("unchanged").after(sync.OnceFunc(func() { written(); must(s.library.Submit(s.ctx, s.draft, api.SubmitOptions{})) })),
	}
}

// erasures destroy a pending draft each. Every process then reads the log again.
func (s *fixture) erasures() []operation {
	return []operation{
		s.command(testenv.OwnerToken, "erase subject --digest DIGEST --reason no").onAll().after(s.propose),
		route("POST …/erasures", func() {
			must(s.owner.Erase(s.ctx, subject, api.Erasure{Digest: s.version.Digest, Reason: "no"}))
		}).onAll().after(s.propose),
	}
}

// doctor comes last, since it fails unless a sync keeps running.
func (s *fixture) doctor() operation {
	return s.command(s.libraryToken, "doctor").onAll().after(sync.OnceFunc(func() {
		s.skillbus(s.libraryToken, "", "connect", "claude", "--yes")
		watch := s.prepare(s.libraryToken, "sync", "--watch", "home/.claude/skills")
		check(watch.Start())
		s.closers = append(s.closers, func() {
			_ = watch.Process.Kill()
			_ = watch.Wait()
		})
		s.waitFor("doctor to pass", func() bool { return s.prepare(s.libraryToken, "doctor").Run() == nil })
	}))
}
