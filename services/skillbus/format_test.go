package main

import (
	"archive/zip"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// TestFormat1Opens opens a data folder and a backup that the first release
// wrote. They are never rewritten: every later release must read them whole.
func TestFormat1Opens(t *testing.T) {
	t.Parallel()
	t.Run("data folder", func(t *testing.T) {
		stored := testenv.Must(zip.OpenReader("testdata/format-1/data.zip"))(t)
		defer stored.Close()
		data := t.TempDir()
		if err := os.CopyFS(data, stored); err != nil {
			t.Fatal(err)
		}
		checkFormat1(t, testenv.Serve(t, testenv.Options{Args: []string{"--data", data}, NoOwner: true}))
	})
	t.Run("backup", func(t *testing.T) {
		data := t.TempDir()
		if got := testenv.Run(t, nil, "restore", "testdata/format-1/store.backup", "--data", data); got.Status != 0 {
			t.Fatalf("%+v", got)
		}
		s := testenv.Serve(t, testenv.Options{Args: []string{"--data", data}, NoOwner: true})
		s.Wants(0, []string{"resume"})
		checkFormat1(t, s)
	})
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

func checkFormat1(t *testing.T, s *testenv.Server) {
	ctx, owner := t.Context(), s.Owner()
	var got []string
	for _, summary := range testenv.Must(owner.List(ctx, api.Query{}))(t) {
		detail := testenv.Must(owner.Show(ctx, summary.Name, ""))(t)
		line := fmt.Sprintf("%s of %s, shared %v, flagged %v, %d events:",
			summary.Name, summary.Agent, summary.Shared, summary.Flagged, countStored(detail.History))
		for _, v := range detail.Versions {
			line += " " + string(v.Standing)
			testenv.Must(owner.Download(ctx, summary.Name, v.Digest))(t)
		}
		got = append(got, line)
	}
	for _, token := range testenv.Must(owner.Tokens(ctx))(t) {
		got = append(got, fmt.Sprintf("%s is %s up to %s", token.Name, token.Role, token.Ceiling))
	}
	if diff := cmp.Diff([]string{
		"github-triage of agent, shared false, flagged false, 2 events: pending",
		"helpful-cleanup of agent, shared false, flagged true, 3 events: rejected",
		"minute-check of builder, shared false, flagged false, 5 events: revoked",
		"notion-tasks of agent, shared true, flagged false, 6 events: active pending",
		"agent is agent up to CONFIDENTIAL",
		"audit is subscriber up to CONFIDENTIAL",
		"builder is agent up to INTERNAL",
		"owner is owner up to CONFIDENTIAL",
	}, got); diff != "" {
		t.Error(diff)
	}
	s.Wants(0, []string{"runs", "notion-tasks"}, "succeeded", "three new tasks")
	s.Wants(0, []string{"check", "notion-tasks", "--host", "api.notion.com"})
	s.Wants(0, []string{"verify"})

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
