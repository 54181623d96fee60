package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

const (
	everySecond     = "triggers: [{cron: '@every 1s'}]"
	allowFastCrons  = "scheduler: {min_interval: 1s, timezone: UTC}"
	ordinaryContent = "Take notes."
)

func wantRefusal(t *testing.T, what string, err error, code api.Code) {
	t.Helper()
	if api.CodeOf(err) != code {
		t.Errorf("%s: got %v, want a refusal with code %s", what, err, code)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestPromise1AnAgentCannotApprove(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := testenv.Serve(t, testenv.Options{NoOwner: true})
	code := regexp.MustCompile(`login (\w+)`).FindStringSubmatch(s.Output())[1]
	owner := testenv.Must(client.New(s.URL, "").Login(ctx, code))(t).Secret
	agent := s.Agent()

	receipt := s.Submit(agent, testenv.Skill("notes", "status: APPROVED\nauthor: owner", ordinaryContent))
	approval := testenv.Must(agent.Show(ctx, "notes", ""))(t).Version.Decide(api.Approve)
	wantRefusal(t, "HTTP", errorOf(agent.Decide(ctx, "notes", approval)), api.Forbidden)
	if got := testenv.Run(t, s.As(s.AgentToken()), "approve", "notes", "--digest", receipt.Digest); got.Status != 1 {
		t.Errorf("CLI: %+v", got)
	}
	if conn, err := nats.Connect(s.NATSURL); err == nil {
		conn.Close()
		t.Error("NATS admitted a client with no credentials")
	}

	// Nothing that skillbus wrote is an owner's secret, or works as one.
	tried := 0
	err := filepath.WalkDir(s.Data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil //nolint:nilerr // NATS removes its temporary files as this runs.
		}
		data, _ := os.ReadFile(path)
		if bytes.Contains(data, []byte(owner)) || bytes.Contains(data, []byte(code)) {
			t.Errorf("%s holds an owner's secret", path)
		}
		for _, word := range regexp.MustCompile(`\w{26,}`).FindAll(data, -1) {
			tried++
			if errorOf(client.New(s.URL, string(word)).Decide(ctx, "notes", approval)) == nil {
				t.Errorf("%s holds a word that approves", path)
			}
		}
		return nil
	})
	if err != nil || tried == 0 {
		t.Fatalf("tried %d words: %v", tried, err)
	}
	if strings.Contains(s.Output(), owner) {
		t.Error("the server printed the owner's token")
	}
	if got := testenv.Must(agent.Show(ctx, "notes", ""))(t); got.Status != api.PendingApproval || got.ActiveDigest != nil {
		t.Errorf("the draft is %+v", got.Summary)
	}
	testenv.Must(client.New(s.URL, owner).Decide(ctx, "notes", approval))(t)
}

func TestPromise2WhatWasApprovedIsWhatRuns(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := testenv.Serve(t, testenv.Options{})
	// Large enough to be staged, and stored in several chunks.
	picture := append([]byte("\x89PNG\r\n\x1a\n"), make([]byte, 3<<20)...)
	testenv.Must(rand.NewChaCha8([32]byte{}).Read(picture[8:]))(t)
	version := func(executable bool) *skill.Bundle {
		return testenv.Skill("notes", "", ordinaryContent,
			skill.File{Path: "bin/run.sh", Data: []byte("echo hello\r\n"), Executable: executable}, skill.File{Path: "é.png", Data: picture})
	}
	s.Submit(s.Agent(), version(true))
	s.Approve("notes")
	if changed := s.Submit(s.Agent(), version(false)); changed.Status != api.PendingApproval || !changed.Changed {
		t.Errorf("a changed executable bit gave %+v", changed)
	}
	dir := filepath.Join(t.TempDir(), "skills")
	if got := testenv.Run(t, s.As(s.AgentToken()), "sync", dir); got.Status != 0 {
		t.Fatalf("%+v", got)
	}
	if got := testenv.Must(skill.Read(filepath.Join(dir, "notes")))(t); !slices.EqualFunc(got.Files, version(true).Files, func(a, b skill.File) bool {
		return a.Path == b.Path && a.Executable == b.Executable && bytes.Equal(a.Data, b.Data)
	}) {
		t.Error("the installed files are not the approved ones")
	}

	// An approval that races a new draft never approves the new one.
	for round := range 20 {
		seen := s.Submit(s.Agent(), testenv.Skill("raced", "", fmt.Sprint("Seen ", round)))
		approval := testenv.Must(s.Owner().Show(ctx, "raced", ""))(t).Version.Decide(api.Approve)
		var race sync.WaitGroup
		var err error
		race.Go(func() { s.Submit(s.Agent(), testenv.Skill("raced", "", fmt.Sprint("Unseen ", round))) })
		race.Go(func() { _, err = s.Owner().Decide(ctx, "raced", approval) })
		race.Wait()
		got := testenv.Must(s.Owner().Show(ctx, "raced", ""))(t)
		active, _ := got.Active()
		if got.Status != api.PendingApproval || (err == nil) != (active.Digest == seen.Digest) {
			t.Fatalf("the approval gave %v, and left %+v", err, got.Summary)
		}
	}
}

func TestPromise3NoApprovalWithoutAFinishedScan(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := testenv.Serve(t, testenv.Options{Args: []string{"--only", "gateway,author,approval"}})
	testenv.Must(s.Agent().Submit(ctx, testenv.Skill("sly", "", testenv.Flagged), api.SubmitOptions{}))(t)
	early := testenv.Must(s.Owner().Show(ctx, "sly", ""))(t).Version.Decide(api.Approve)
	wantRefusal(t, "before the scan", errorOf(s.Owner().Decide(ctx, "sly", early)), api.Conflict)

	s.Stop()
	s.Args = nil
	s.Start()
	s.Await("SkillScanned", 1)
	v := testenv.Must(s.Owner().Show(ctx, "sly", ""))(t).Version
	early.Accept = v.WarningIDs()
	wantRefusal(t, "without having seen the scan", errorOf(s.Owner().Decide(ctx, "sly", early)), api.Conflict)
	wantRefusal(t, "without accepting", errorOf(s.Owner().Decide(ctx, "sly", v.Decide(api.Approve))), api.Conflict)
	s.Approve("sly")
	logged := s.Events("SkillApproved")[0].Data.(*events.SkillApproved)
	if len(v.Warnings) == 0 || !slices.Equal(logged.Accepted, v.Warnings) || logged.Scan != v.Scan {
		t.Errorf("the log has %+v for %+v", logged, v)
	}
}

func TestPromise4NothingAboveACeiling(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := testenv.Serve(t, testenv.Options{})
	low := client.New(s.URL, s.NewToken("low", api.Agent, skill.Internal))
	mail := testenv.Skill("mail", "classification_ceiling: CONFIDENTIAL", ordinaryContent)
	wantRefusal(t, "drafting", errorOf(low.Submit(ctx, mail, api.SubmitOptions{})), api.Forbidden)
	if n := len(s.Events("SkillCreated")); n != 0 {
		t.Errorf("a refused draft appended %d events", n)
	}

	s.Submit(s.Agent(), mail)
	s.Approve("mail")
	testenv.Must(s.Owner().Share(ctx, "mail", true))(t)
	wantRefusal(t, "assigning", errorOf(s.Owner().Assign(ctx, "mail", "low")), api.Forbidden)
	wantRefusal(t, "downloading", errorOf(low.Download(ctx, "mail", mail.Digest())), api.NotFound)
	wantRefusal(t, "diffing", errorOf(low.Diff(ctx, "mail", "", "")), api.NotFound)
	delivered := func(c *client.Client) int { return len(testenv.Must(c.Delivery(ctx, ""))(t).Active) }
	if delivered(low) != 0 || len(testenv.Must(low.List(ctx, api.Query{}))(t)) != 0 || delivered(s.Agent()) != 1 {
		t.Error("the skill must reach the agent whose ceiling allows it, and no other")
	}

	s.Stop()
	s.Config = "user_ceiling: internal"
	s.Start()
	if delivered(s.Agent()) != 0 {
		t.Error("a lowered user_ceiling did not lower the default agent's")
	}
}

func TestPromise5WhatWasAcknowledgedSurvivesAKill(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := testenv.Serve(t, testenv.Options{})
	agent := s.Agent()
	acknowledged := make(chan api.Receipt)
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for n := 0; ; n++ {
				receipt, err := agent.Submit(ctx, testenv.Skill(fmt.Sprintf("s-%d-%d", writer, n), "", ordinaryContent), api.SubmitOptions{})
				if err != nil {
					return
				}
				acknowledged <- receipt
			}
		})
	}
	go func() { writers.Wait(); close(acknowledged) }()
	var receipts []api.Receipt
	for receipt := range acknowledged {
		if receipts = append(receipts, receipt); len(receipts) == 100 {
			s.Kill()
		}
	}
	s.Kill()
	s.Start()
	for _, receipt := range receipts {
		if _, err := agent.Download(ctx, receipt.Name, receipt.Digest); err != nil {
			t.Errorf("%s was acknowledged: %v", receipt.Name, err)
		}
	}
	drafts := len(s.Events("SkillCreated"))
	scanned := map[string]bool{}
	for _, e := range s.Await("SkillScanned", drafts) {
		scanned[e.Subject] = true
	}
	if len(receipts) < 100 || len(scanned) != drafts {
		t.Errorf("%d acknowledged, %d drafts, %d of them scanned", len(receipts), drafts, len(scanned))
	}
}

func TestPromise6OneTriggerForEachDueTime(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{Config: allowFastCrons})
	for _, name := range []string{"tick", "witness"} {
		s.Submit(s.Agent(), testenv.Skill(name, everySecond, ordinaryContent))
	}
	approved := s.Approve("tick").Time
	s.Await("TriggerFired", 2)
	s.Kill()
	time.Sleep(2500 * time.Millisecond) // Downtime, in which due times pass.
	s.Start()
	s.Await("TriggerFired", 4)
	s.Revoke("tick")
	ticks := s.Events("TriggerFired")
	s.Approve("witness")
	for _, e := range s.Await("TriggerFired", len(ticks)+2)[len(ticks):] {
		if e.Subject != "witness" {
			t.Errorf("%s fired after its revocation", e.Subject)
		}
	}

	// Each second since the approval fired once, or was counted as missed.
	last, missed := approved.Truncate(time.Second), 0
	for _, e := range ticks {
		fired := e.Data.(*events.TriggerFired)
		if want := last.Add(time.Duration(1+fired.Missed) * time.Second); !fired.ScheduledFor.Equal(want) {
			t.Errorf("fired for %v with %d missed, after %v", fired.ScheduledFor, fired.Missed, last)
		}
		last, missed = fired.ScheduledFor, missed+fired.Missed
	}
	if missed == 0 {
		t.Error("the downtime was not counted")
	}
}

func TestPromise7TheLogIsTheOnlyState(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := testenv.Serve(t, testenv.Options{})
	s.NewToken("builder", api.Agent, skill.Public)
	s.NewToken("audit", api.Subscriber, skill.Public) // It has a consumer.
	for _, body := range []string{ordinaryContent, testenv.Flagged} {
		s.Submit(s.Agent(), testenv.Skill("notes", "", body))
		s.Approve("notes")
	}
	s.Submit(s.Agent(), testenv.Skill("notes", "", "A third."))
	s.Revoke("notes")
	testenv.Must(s.Owner().Assign(ctx, "notes", "builder"))(t)
	type answers struct {
		Detail api.Detail
		Diff   api.Diff
		Tokens []api.Token
	}
	ask := func() answers {
		owner := s.Owner()
		return answers{testenv.Must(owner.Show(ctx, "notes", ""))(t), testenv.Must(owner.Diff(ctx, "notes", "", ""))(t), testenv.Must(owner.Tokens(ctx))(t)[1:]}
	}
	before := ask()

	s.Kill()
	// Everything goes but the two streams' own messages: their consumers too.
	others := testenv.Must(filepath.Glob(filepath.Join(s.Data, "jetstream", "*", "streams", "*", "obs", "*")))(t)
	for _, path := range append(others, filepath.Join(s.Data, datadir.AgentTokenFile), filepath.Join(s.Data, datadir.URLFile)) {
		if err := os.RemoveAll(path); err != nil {
			t.Fatal(err)
		}
	}
	s.Start()
	s.Submit(s.Agent(), testenv.Skill("later", "", ordinaryContent))
	if diff := cmp.Diff(before, ask()); diff != "" || len(others) == 0 {
		t.Errorf("without %d consumers, the answers changed:\n%s", len(others), diff)
	}
	if n := len(s.Events("SkillScanned")); n != 4 {
		t.Errorf("4 drafts have %d scans", n)
	}
}
