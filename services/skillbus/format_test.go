package main

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// Each folder testdata/format-N has a data folder, a backup and a gated folder as one
// release wrote them. They are never rewritten: every later release must read them whole.

func TestFormat1Opens(t *testing.T) { testFormat(t, "testdata/format-1", checkFormat1) }
func TestFormat2Opens(t *testing.T) { testFormat(t, "testdata/format-2", checkFormat2) }

func TestFormat2HoldsEveryKindOfEvent(t *testing.T) {
	t.Parallel()
	// A kind that is added later goes here, and into the next format's store.
	var newer []string
	backup := string(testenv.Must(os.ReadFile("testdata/format-2/store.backup"))(t))
	lacking := slices.DeleteFunc(events.Names(), func(kind string) bool { return strings.Contains(backup, `"dev.skillbus.`+kind+`"`) })
	if !slices.Equal(lacking, newer) {
		t.Errorf("it lacks %v", lacking)
	}
}

func testFormat(t *testing.T, dir string, check func(*testing.T, *testenv.Server)) {
	t.Parallel()
	t.Run("data folder", func(t *testing.T) {
		s := testenv.Serve(t, testenv.Options{Args: []string{"--data", unzip(t, dir+"/data.zip")}, NoOwner: true})
		checkSyncedFolder(t, s, unzip(t, dir+"/folder.zip"))
		check(t, s)
	})
	t.Run("backup", func(t *testing.T) {
		data := t.TempDir()
		if got := testenv.Run(t, nil, "restore", dir+"/store.backup", "--data", data); got.Status != 0 {
			t.Fatalf("%+v", got)
		}
		s := testenv.Serve(t, testenv.Options{Args: []string{"--data", data}, NoOwner: true})
		s.Wants(0, []string{"resume"})
		check(t, s)
	})
}

func unzip(t *testing.T, file string) (dir string) {
	stored := testenv.Must(zip.OpenReader(file))(t)
	defer stored.Close()
	dir = t.TempDir()
	if err := os.CopyFS(dir, stored); err != nil {
		t.Fatal(err)
	}
	return dir
}

// checkSyncedFolder wants the folder known for what it holds, and still gated.
func checkSyncedFolder(t *testing.T, s *testenv.Server, home string) {
	write := func(file, text string) {
		if err := os.WriteFile(filepath.Join(home, file), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	read := func(file string) string { return string(testenv.Must(os.ReadFile(filepath.Join(home, file)))(t)) }
	sync := func() string {
		token := strings.TrimSpace(string(testenv.Must(os.ReadFile(filepath.Join(s.Args[1], "agent.token")))(t)))
		got := testenv.Run(t, append(s.As(token), "HOME="+home), "sync", filepath.Join(home, "skills"))
		if got.Status != 0 {
			t.Fatalf("%+v", got)
		}
		return got.Stdout
	}
	const gate, installed = ".skills.skillbus/gate.json", "skills/notion-tasks/SKILL.md"
	write(gate, strings.ReplaceAll(read(gate), "$HOME", filepath.ToSlash(home)))
	if changes := sync(); changes != "" {
		t.Errorf("the first sync made changes:\n%s", changes)
	}
	approved := read(installed)
	write(installed, approved+"An edit.\n")
	sync()
	if read(installed) != approved || read("skills-inbox/notion-tasks/SKILL.md") != approved+"An edit.\n" {
		t.Error("the edit was not moved to the inbox")
	}
	if own := read("skills/notion-tasks/.env"); own != "NOTION_TOKEN=example\n" {
		t.Errorf("the skill's own file holds %q", own)
	}
}

// countStored leaves out the rescans that a newer engine adds to a history.
func countStored(history []api.Entry) (n int) {
	scanned := map[string]bool{}
	for _, entry := range history {
		isScan := entry.Event == "SkillScanned"
		if !isScan || !scanned[entry.Digest] {
			n++
		}
		scanned[entry.Digest] = scanned[entry.Digest] || isScan
	}
	return n
}

// wantStored compares the skills and tokens with want, and downloads every version.
func wantStored(t *testing.T, s *testenv.Server, want ...string) {
	ctx, owner := t.Context(), s.Owner()
	var got []string
	for _, summary := range testenv.Must(owner.List(ctx, api.Query{}))(t) {
		detail := testenv.Must(owner.Show(ctx, summary.Name, ""))(t)
		line := fmt.Sprintf("%s of %s, shared %v, flagged %v, %d events:",
			summary.Name, summary.Agent, summary.Shared, summary.Flagged, countStored(detail.History))
		for _, v := range detail.Versions {
			line += " " + string(v.Standing)
			if v.Standing != api.Erased {
				testenv.Must(owner.Download(ctx, summary.Name, v.Digest))(t)
			}
		}
		got = append(got, line)
	}
	for _, token := range testenv.Must(owner.Tokens(ctx))(t) {
		got = append(got, fmt.Sprintf("%s is %s up to %s", token.Name, token.Role, token.Ceiling))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	s.Wants(0, []string{"runs", "notion-tasks"}, "succeeded", "three new tasks")
	s.Wants(0, []string{"check", "notion-tasks", "--host", "api.notion.com"})
	s.Wants(0, []string{"verify"})
}

func checkFormat1(t *testing.T, s *testenv.Server) {
	wantStored(t, s,
		"github-triage of agent, shared false, flagged false, 2 events: pending",
		"helpful-cleanup of agent, shared false, flagged true, 3 events: rejected",
		"minute-check of builder, shared false, flagged false, 5 events: revoked",
		"notion-tasks of agent, shared true, flagged false, 6 events: active pending",
		"agent is agent up to CONFIDENTIAL",
		"audit is subscriber up to CONFIDENTIAL",
		"builder is agent up to INTERNAL",
		"owner is owner up to CONFIDENTIAL",
	)

	// Another engine scanned the revoked version, which does not bar a rollback.
	s.Wants(0, []string{"approve", "minute-check", "--digest", "442d2d614a37", "--rollback"})

	s.Wants(0, []string{"revoke", "notion-tasks", "--reason", "A leak."})
	s.Wants(0, []string{"erase", "notion-tasks", "--reason", "A leak."}, "(version 1)", "(version 2)")
	s.Kill()
	s.Start()
	s.Wants(0, []string{"verify"})
	if shown := s.Wants(0, []string{"events", "--json"}) + s.Wants(0, []string{"runs", "notion-tasks"}); strings.Contains(shown, "api.notion.com") ||
		strings.Contains(shown, "three new tasks") {
		t.Errorf("erased text is left:\n%s", shown)
	}
}

func checkFormat2(t *testing.T, s *testenv.Server) {
	wantStored(t, s,
		"handed-over of builder, shared false, flagged false, 8 events: active",
		"helpful-cleanup of agent, shared false, flagged true, 3 events: rejected",
		"house-style of agent, shared true, flagged false, 11 events: superseded active",
		"leaky of agent, shared false, flagged false, 5 events: erased",
		"notion-tasks of agent, shared false, flagged false, 9 events: active pending",
		"old/retired of agent, shared false, flagged false, 3 events: withdrawn",
		"release-notes of agent, shared false, flagged false, 4 events: active",
		"team/mistake of agent, shared false, flagged false, 3 events: withdrawn",
		"team/retired of agent, shared false, flagged false, 5 events: active",
		"team/sql-style of agent, shared false, flagged false, 6 events: superseded active",
		"agent is agent up to CONFIDENTIAL",
		"audit is subscriber up to CONFIDENTIAL",
		"auditor is auditor up to CONFIDENTIAL",
		"builder is agent up to INTERNAL",
		"data-lead is reviewer up to CONFIDENTIAL",
		"lead is reviewer up to CONFIDENTIAL",
		"members-agent is agent up to INTERNAL",
		"owner is owner up to CONFIDENTIAL",
	)
	s.Wants(0, []string{"grant", "notion-tasks"}, "files.notion.example", "NOTION_TOKEN", "~/notes", "16:30")
	s.Wants(0, []string{"show", "house-style"}, "VoteCast", "Read it all.", "It needs no host.")
	s.Wants(0, []string{"source", "list"}, "file:///srv/team.git", "Followed")
	s.Wants(0, []string{"catalog", "--agent", "builder", "--added"}, "release-notes")
	s.Wants(0, []string{"show", "leaky"}, "It held a password.")
}
