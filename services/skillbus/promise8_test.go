package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// Each machine here misses the revocation in its own way. Whichever still has the
// skill on its disk must be among those that the owner is shown.
func TestPromise8ARevocationArrivesOrTheOwnerSeesWhereItHasNot(t *testing.T) {
	t.Parallel()
	ctx, s, home := t.Context(), testenv.Serve(t, testenv.Options{}), testenv.Must(filepath.EvalSymlinks(t.TempDir()))(t)
	s.Activate("notes", "Take notes.")
	testenv.Must(s.Owner().Share(ctx, "notes", true))(t)
	tokens := map[string]string{}
	for _, agent := range []string{"team", "leaver", "released"} {
		tokens[agent] = s.NewToken(agent, api.Agent, skill.Public)
	}
	sync := func(agent, dir string, flags ...string) *exec.Cmd {
		env := append(s.As(tokens[agent]), "HOME="+home, "XDG_CONFIG_HOME="+home)
		return testenv.Command(ctx, t, env, append([]string{"sync", filepath.Join(home, dir)}, flags...)...)
	}
	holds := func(dir string) bool {
		_, err := os.Stat(filepath.Join(home, dir, "notes", skill.FileName))
		return err == nil
	}
	var got map[string]string
	shown := func(want map[string]string) func() bool {
		return func() bool {
			got = map[string]string{}
			for _, m := range testenv.Must(s.Owner().Fleet(ctx, api.FleetQuery{Skill: "notes"}))(t).Machines {
				got[m.Agent+strings.TrimPrefix(filepath.ToSlash(m.Folder), filepath.ToSlash(home))] = strings.TrimSpace(fmt.Sprint(m.State, " ", m.Unconfirmed))
			}
			return cmp.Equal(got, want)
		}
	}
	defer func() {
		if t.Failed() {
			t.Log("last shown:", got)
		}
	}()

	watcher := sync("team", "awake", "--watch")
	if err := watcher.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = watcher.Process.Kill(), watcher.Wait() }()
	for dir, agent := range map[string]string{"asleep": "team", "stuck": "team", "gone": "leaver"} {
		testenv.Must(sync(agent, dir).Output())(t)
	}
	testenv.Must(client.New(s.URL, tokens["released"]).Delivery(ctx, ""))(t)
	testenv.Eventually(t, "every machine to report", shown(map[string]string{
		"team/awake": "current", "team/asleep": "current", "team/stuck": "current", "leaver/gone": "current", "released": "not_reporting",
	}))

	// Sync writes nothing where git has come to track the skills.
	for _, args := range [][]string{{"init", "-q"}, {"add", "notes"}} {
		testenv.Must(exec.CommandContext(ctx, "git", append([]string{"-C", filepath.Join(home, "stuck")}, args...)...).Output())(t)
	}
	testenv.Must(s.Owner().RevokeToken(ctx, "leaver"))(t)
	s.Wants(0, []string{"revoke", "notes", "--reason", "Unsafe."}, "skillbus fleet notes")
	if sync("team", "stuck").Run() == nil {
		t.Error("a sync that left the revoked skill succeeded")
	}
	unconfirmed := map[string]string{
		"team/asleep": "behind holds", "team/stuck": "failing holds", "leaver/gone": "token_revoked holds", "released": "not_reporting no_report",
	}
	testenv.Eventually(t, "the watcher alone to confirm", shown(unconfirmed))
	if holds("awake") || !holds("asleep") || !holds("stuck") || !holds("gone") {
		t.Fatal("the folders are not as the owner is told")
	}

	s.Stop()
	s.Start()
	if !shown(unconfirmed)() {
		t.Fatal("a restart changed what the owner is told")
	}
	s.Wants(0, []string{"fleet", "notes"}, "still holds the revoked notes", "4 machines have yet to confirm the revocation; 1 confirmed", "meant for agent")

	testenv.Must(sync("team", "asleep").Output())(t)
	var rows []struct {
		Agent, Host string
		LastSeen    string `json:"last_seen"`
		Skills      []struct{ Name, Digest string }
	}
	out := testenv.Must(testenv.Command(ctx, t, s.As(testenv.OwnerToken), "fleet", "notes", "--agent", "team", "--json").Output())(t)
	if err := json.Unmarshal(out, &rows); err != nil || len(rows) != 1 || rows[0].Host == "" || rows[0].LastSeen == "" ||
		len(rows[0].Skills) != 1 || rows[0].Skills[0].Digest != testenv.Must(s.Owner().Show(ctx, "notes", ""))(t).Digest {
		t.Errorf("only the stuck folder should be left (%v):\n%s", err, out)
	}
}

func TestAWatcherOutlastsAPauseButNotARevocation(t *testing.T) {
	t.Parallel()
	ctx, s, home := t.Context(), testenv.Serve(t, testenv.Options{}), t.TempDir()
	member := client.New(s.URL, s.NewToken("dee", api.Member, skill.Public))
	laptop := testenv.Must(member.CreateToken(ctx, api.TokenRequest{Name: "laptop", Role: api.Agent}))(t)
	watcher := testenv.Command(ctx, t, append(s.As(laptop.Secret), "HOME="+home, "XDG_CONFIG_HOME="+home), "sync", filepath.Join(home, "skills"), "--watch")
	said := bufio.NewReader(testenv.Must(watcher.StderrPipe())(t))
	if err := watcher.Start(); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "a report", func() bool {
		machines := testenv.Must(s.Owner().Fleet(ctx, api.FleetQuery{}))(t).Machines
		return len(machines) == 1 && machines[0].State == api.MachineCurrent
	})

	testenv.Must(s.Owner().RevokeToken(ctx, "dee"))(t)
	for line := ""; !strings.Contains(line, "sync waits: this token is paused"); {
		line = testenv.Must(said.ReadString('\n'))(t)
	}
	s.Wants(0, []string{"fleet"}, "token paused")

	testenv.Must(s.Owner().RevokeToken(ctx, "laptop"))(t)
	if rest := testenv.Must(io.ReadAll(said))(t); watcher.Wait() == nil || !strings.HasSuffix(string(rest), "ask an owner for one, or run skillbus login\n") {
		t.Errorf("the watcher ended with %v:\n%s", watcher.ProcessState, rest)
	}
}
