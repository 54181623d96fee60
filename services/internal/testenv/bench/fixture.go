package main

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	subject = "subject"
	// rareCron keeps triggers from firing while operations are timed.
	rareCron = "0 7 29 2 *"
)

// fixture is a testServer whose skills are all the library's, with the steps that bring
// the subject to where an operation needs it.
type fixture struct {
	*testServer
	column
	others     []seedSkill
	largeFiles []skill.File

	// draft is the subject's newest draft, and version what the server last said of it.
	draft   *skill.Bundle
	version api.Version
	// first is the digest of an earlier version, and run the last run.
	first   string
	run     api.Run
	serial  int
	closers []func()
	// browser is signed in as the owner, with the session's key.
	browser *http.Client
	key     string
}

func (r *testServer) newFixture(c column) *fixture {
	s := &fixture{testServer: r, column: c}
	for i := range c.skills - 1 {
		s.others = append(s.others, seedSkill{name: seedName(i), agent: libraryName, cron: rareCron})
	}
	all := slices.Clone(s.others)
	for v := range c.subjectVersions {
		all = append(all, seedSkill{name: subject, agent: libraryName, version: v})
	}
	r.fill(all)
	r.start()
	if c.subjectIsLarge {
		s.largeFiles = largeFiles(0)
	}
	s.propose()
	s.activate()
	s.first = s.version.Digest
	s.propose()
	s.write()
	s.signIn()
	return s
}

func (s *fixture) close() {
	for _, closer := range s.closers {
		closer()
	}
}

// unique returns a name that has not been used.
func (s *fixture) unique() string {
	s.nextSerial()
	return s.latest()
}

func (s *fixture) nextSerial() int {
	s.serial++
	return s.serial
}

func (s *fixture) latest() string { return fmt.Sprint("name-", s.serial) }

// revise makes a new draft.
func (s *fixture) revise() {
	frontmatter := "requires_tools: [exec]\ntriggers:\n  - cron: " + rareCron
	s.draft = testenv.Skill(subject, frontmatter, prose(0, medianSize)+s.unique(), slices.Clip(s.largeFiles)...)
}

// write puts the draft in the folder of drafts.
func (s *fixture) write() { writeSkill(s.draft, s.path("drafts", subject)) }

func writeSkill(b *skill.Bundle, dir string) {
	check(os.RemoveAll(dir))
	check(os.MkdirAll(dir, 0o755))
	check(b.Write(dir))
}

// propose leaves a new version pending and scanned.
func (s *fixture) propose() {
	s.revise()
	must(s.library.Submit(s.ctx, s.draft, api.SubmitOptions{}))
	s.refresh()
}

func (s *fixture) refresh() {
	s.waitFor("the scan", func() bool {
		s.version = must(s.owner.Show(s.ctx, subject, "")).Version
		return s.version.Scan != ""
	})
}

func (s *fixture) decision(verb api.Verb) api.Decision {
	d := s.version.Decide(verb)
	d.Accept, d.Rollback, d.Reason = s.version.WarningIDs(), s.version.NeedsRollback(), "Timing."
	return d
}

// activate makes the newest version the active one.
func (s *fixture) activate() {
	if s.refresh(); s.version.Standing != api.Active {
		must(s.owner.Decide(s.ctx, subject, s.decision(api.Approve)))
		s.refresh()
	}
}

// withdraw leaves the newest version to be approved again.
func (s *fixture) withdraw() {
	s.activate()
	must(s.owner.Decide(s.ctx, subject, s.decision(api.Revoke)))
	s.refresh()
}

func (s *fixture) publish(published bool) {
	must(s.owner.Publish(s.ctx, subject, api.Publication{Published: published}))
}

// choose adds or removes the subject for the other agent, as the owner, who has no limit.
func (s *fixture) choose(added bool) {
	s.publish(true)
	must(s.owner.Choose(s.ctx, subject, api.Choice{Added: added, Agent: agentName}))
}

func (s *fixture) trigger() { s.run = must(s.owner.Trigger(s.ctx, subject)) }

func (s *fixture) claim() {
	must(s.library.Claim(s.ctx, s.run, api.Claim{Runner: "bench", Seconds: 600}))
}

func (s *fixture) finish() {
	must(s.library.Finish(s.ctx, s.run, api.Ending{Runner: "bench", Outcome: events.Succeeded, Output: []byte(prose(0, 2000))}))
}

// finishAny ends the run that is in progress, if one is.
func (s *fixture) finishAny() {
	if slices.ContainsFunc(must(s.library.Runs(s.ctx, subject)), func(r api.Run) bool { return r.Status == api.RunRunning }) {
		s.finish()
	}
}

func (s *fixture) runOnce() {
	s.finishAny()
	s.trigger()
	s.claim()
	s.finish()
}

// skillbus runs the binary to its end, with a token and standard input.
func (r *testServer) skillbus(token, input string, args ...string) {
	var stdout, stderr bytes.Buffer
	cmd := r.prepare(token, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		panic(fmt.Sprintf("skillbus %v: %v\n%.4000s%s", args, err, &stdout, &stderr))
	}
}

// prepare keeps a command away from the developer's own server and folders.
func (r *testServer) prepare(token string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, must(testenv.Build()), args...)
	testenv.KillOnExit(cmd)
	home := r.path("home")
	cmd.Dir = r.dir
	cmd.Env = []string{
		"SKILLBUS_URL=" + r.server.URL, "SKILLBUS_TOKEN=" + token, "SKILLBUS_DATA=" + home,
		"EDITOR=true", "HOME=" + home, "USERPROFILE=" + home, "PATH=" + os.Getenv("PATH"), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"),
	}
	return cmd
}

func (r *testServer) sync(c *client.Client, dir string) {
	if result := must(folder.Sync(r.ctx, c, r.path(dir), folder.Options{Report: func(folder.Change) {}})); result.Failed > 0 || result.Active == 0 {
		panic(fmt.Sprintf("sync: %+v", result))
	}
}
