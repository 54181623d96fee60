//go:build unix

package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestReviewOnATerminal(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	s.Submit(s.Agent(), testenv.Skill("a-flagged", "", testenv.Flagged+"\n\x1b[2Jwiped"))
	s.Submit(s.Agent(), testenv.Skill("b-changing", "", "First."))
	s.Submit(s.Agent(), testenv.Skill("c-unwanted", "", strings.Repeat("Long.\n", reviewDiffLines)+"The end."))
	s.Submit(s.Agent(), testenv.Skill("bit-rot", "", "Its archive will lose a bit."))
	s.Stop()
	s.EditBlock(store.ArchivesStream, "Its archive will", testenv.FlipBit)
	s.Start()

	cmd := testenv.Command(t.Context(), t, []string{"SKILLBUS_URL=" + s.URL}, "review")
	cmd.SysProcAttr = nil // It needs a session of its own, and ends with its terminal.
	terminal := testenv.Must(pty.Start(cmd))(t)
	defer terminal.Close()
	record := testenv.Must(os.Create(filepath.Join(t.TempDir(), "screen")))(t)
	defer record.Close()
	go func() { _, _ = io.Copy(record, terminal) }()
	screen, read := "", 0
	// answer types once the texts have appeared, in order.
	answer := func(typed string, after ...string) {
		t.Helper()
		for _, text := range after {
			testenv.Eventually(t, text, func() bool {
				screen = string(testenv.Must(os.ReadFile(record.Name()))(t))
				return strings.Contains(screen[read:], text)
			})
			read += strings.Index(screen[read:], text) + len(text)
		}
		testenv.Must(terminal.WriteString(typed + "\r"))(t)
	}

	answer(testenv.OwnerToken, "token: ")
	answer("a", "<U+001B>[2Jwiped", "[q]uit", "> ")
	answer("n", "[y/N] ")
	answer("a", "[q]uit", "> ")
	if len(s.Events("SkillApproved")) > 0 {
		t.Fatal("approved with a warning that was declined")
	}
	for range testenv.Must(s.Owner().Show(t.Context(), "a-flagged", ""))(t).Warnings {
		answer("y", "[y/N] ")
	}
	answer("c", "+First.", "[q]uit", "> ")
	second := s.Submit(s.Agent(), testenv.Skill("b-changing", "", "Second."))
	answer("a", "The loader finds it", "[q]uit", "> ")
	answer("", "Nothing was decided", "as it is now. ")
	answer("g", "+Second.", "[q]uit", "> ")
	answer("secret PATH", "grant> ")
	answer("secret NOTION_TOKEN", "changes how programs load", "grant> ")
	answer("cron 0 7 * * MON Asia/Tokyo", "1 [x] secret", "grant> ")
	answer("1", "2 [x] cron", "grant> ")
	answer("", "1 [ ] secret", "grant> ")
	answer("u", "[q]uit", "> ")
	answer("d SKILL.md", "Skipped:", "damaged", "has not been shown", "[q]uit", "> ")
	answer("r", "+The end.", "[q]uit", "> ")
	answer("Too long.", "go back): ")
	if err := cmd.Wait(); err != nil {
		t.Fatal(err)
	}

	all := testenv.Must(s.Owner().List(t.Context(), api.Query{}))(t)
	if all[0].Status != api.Approved || *all[1].ActiveDigest != second.Digest || !all[1].Unconfined || all[3].Reason != "Too long." {
		t.Errorf("the skills are %+v", all)
	}
	grant := testenv.Must(s.Owner().Grant(t.Context(), "b-changing"))(t)
	if len(grant.Secrets) > 0 || len(grant.Triggers) != 1 || grant.Triggers[0].Timezone != "Asia/Tokyo" {
		t.Errorf("the edited grant is %+v", grant)
	}
	if strings.Contains(screen, testenv.OwnerToken) || strings.Contains(screen, "\x1b[2J") {
		t.Errorf("the screen shows the token or a skill's control sequence: %q", screen)
	}
}
