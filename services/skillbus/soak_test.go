package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

var (
	soakSeed = flag.Uint64("soak.seed", 1, "the seed of TestSoak")
	soakTime = flag.Duration("soak.for", 0, "keep TestSoak going for this long")
)

const soakSteps = 500

// TestSoak drives one server with --install, --inbox and --wake at random, and
// holds its folder, its answers and its stops to a model.
func TestSoak(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	s := &soak{t: t, rand: rand.New(rand.NewPCG(*soakSeed, 0)), inbox: filepath.Join(home, "inbox"), folder: filepath.Join(home, "skills")}
	testenv.NeedSandbox(t)
	s.server = testenv.Serve(t, testenv.Options{Args: []string{"--inbox", s.inbox, "--install", s.folder, "--wake", "cat {skill_dir}/SKILL.md"}})
	for i := range 12 {
		s.skills = append(s.skills, &soakSkill{name: fmt.Sprint("chore-", i)})
	}
	actions := []struct {
		name   string
		weight int
		do     func(*soakSkill) (done bool)
	}{
		{"submit", 20, s.submit}, {"inbox", 2, s.writeToInbox}, {"approve", 30, s.approve}, {"reject", 6, s.reject},
		{"roll back", 12, s.rollBack}, {"revoke", 22, s.revoke}, {"run", 7, s.run}, {"restart", 1, s.restart},
	}
	counts := map[string]int{}
	for steps, start := 0, time.Now(); steps < soakSteps || time.Since(start) < *soakTime; {
		sk, action := s.skills[s.rand.IntN(len(s.skills))], actions[s.rand.IntN(len(actions))]
		if s.rand.IntN(30) >= action.weight || !action.do(sk) {
			continue
		}
		steps++
		counts[action.name]++
		s.checkStatus(sk)
		// Most changes follow one another before the folder has caught up.
		if s.rand.IntN(3) == 0 {
			s.checkFolder()
		}
	}
	s.checkFolder()
	s.restart(nil)
	s.checkFolder()
	t.Logf("seed %d: %v", *soakSeed, counts)
	if len(counts) < len(actions) {
		t.Error("some action was never taken")
	}
}

type soak struct {
	t             *testing.T
	rand          *rand.Rand
	server        *testenv.Server
	inbox, folder string
	skills        []*soakSkill
}

// soakSkill is the model of one skill.
type soakSkill struct {
	name            string
	versions        []*skill.Bundle
	pending, active *skill.Bundle
}

func (s *soak) draft(sk *soakSkill) *skill.Bundle {
	text := fmt.Sprintf("Do chore number %d.", len(sk.versions))
	var files []skill.File
	for i := range s.rand.IntN(3) {
		files = append(files, skill.File{Path: fmt.Sprintf("notes/%d/more.md", i), Data: []byte(text)})
	}
	sk.pending = testenv.Skill(sk.name, "", text, files...)
	sk.versions = append(sk.versions, sk.pending)
	return sk.pending
}

func (s *soak) submit(sk *soakSkill) bool {
	s.server.Submit(s.server.Agent(), s.draft(sk))
	return true
}

func (s *soak) writeToInbox(sk *soakSkill) bool {
	waiting := sk.pending
	draft, dir := s.draft(sk), filepath.Join(s.inbox, sk.name)
	if err := errors.Join(os.RemoveAll(dir), draft.Write(dir)); err != nil {
		s.t.Fatal(err)
	}
	testenv.Eventually(s.t, "the inbox's draft of "+sk.name, func() bool {
		// A draft that came from elsewhere is not displaced, so it is decided first.
		if _, err := os.Stat(dir + ".REFUSED.md"); err == nil && waiting != nil {
			s.decide(sk, api.Reject, waiting, false)
			waiting = nil
		}
		detail, _ := s.server.Owner().Show(s.t.Context(), sk.name, draft.Digest())
		_, err := os.Stat(dir + ".REFUSED.md")
		return detail.Version.Scan != "" && err != nil
	})
	return true
}

func (s *soak) decide(sk *soakSkill, verb api.Verb, version *skill.Bundle, rollback bool) {
	d := testenv.Must(s.server.Owner().Show(s.t.Context(), sk.name, version.Digest()))(s.t).Version.Decide(verb)
	d.Rollback, d.Reason = rollback, "Not wanted."
	testenv.Must(s.server.Owner().Decide(s.t.Context(), sk.name, d))(s.t)
}

func (s *soak) approve(sk *soakSkill) bool {
	if sk.pending == nil {
		return false
	}
	s.decide(sk, api.Approve, sk.pending, false)
	sk.active, sk.pending = sk.pending, nil
	return true
}

func (s *soak) reject(sk *soakSkill) bool {
	if sk.pending == nil {
		return false
	}
	s.decide(sk, api.Reject, sk.pending, false)
	sk.pending = nil
	return true
}

func (s *soak) rollBack(sk *soakSkill) bool {
	if len(sk.versions) == 0 {
		return false
	}
	version := sk.versions[s.rand.IntN(len(sk.versions))]
	if version == sk.pending || version == sk.active {
		return false
	}
	s.decide(sk, api.Approve, version, true)
	sk.active = version
	return true
}

func (s *soak) revoke(sk *soakSkill) bool {
	if sk.active == nil {
		return false
	}
	s.decide(sk, api.Revoke, sk.active, false)
	sk.active = nil
	return true
}

func (s *soak) run(sk *soakSkill) bool {
	if sk.active == nil {
		return false
	}
	ctx, owner := s.t.Context(), s.server.Owner()
	run := testenv.Must(owner.Trigger(ctx, sk.name))(s.t)
	testenv.Eventually(s.t, "the run of "+sk.name+" to succeed", func() bool {
		return testenv.Must(owner.Runs(ctx, sk.name))(s.t)[0].Status == api.RunStatus(events.Succeeded)
	})
	if output := testenv.Must(owner.RunOutput(ctx, run))(s.t); !bytes.Equal(output, sk.active.Files[0].Data) {
		s.t.Fatalf("%s ran another version than the active one:\n%s", sk.name, output)
	}
	return true
}

func (s *soak) restart(*soakSkill) bool {
	s.server.Wants(0, []string{"status"})
	if status := s.server.Stop(); status != 0 {
		s.t.Fatalf("the server stopped with the status %d", status)
	}
	s.server.Start()
	return true
}

func (s *soak) checkStatus(sk *soakSkill) {
	if len(sk.versions) == 0 {
		return
	}
	status, shown := api.Rejected, cmp.Or(sk.pending, sk.active)
	if sk.pending != nil {
		status = api.PendingApproval
	} else if sk.active != nil {
		status = api.Approved
	}
	listed := testenv.Must(s.server.Owner().List(s.t.Context(), api.Query{Status: status}))(s.t)
	at := slices.IndexFunc(listed, func(summary api.Summary) bool { return summary.Name == sk.name })
	if at < 0 {
		s.t.Fatalf("%s is not listed as %s", sk.name, status)
	}
	for _, got := range []api.Summary{listed[at], testenv.Must(s.server.Agent().Show(s.t.Context(), sk.name, ""))(s.t).Summary} {
		rightActive := got.ActiveDigest == nil && sk.active == nil || got.ActiveDigest != nil && sk.active != nil && *got.ActiveDigest == sk.active.Digest()
		if got.Status != status || !rightActive || shown != nil && got.Digest != shown.Digest() {
			s.t.Fatalf("%s should be %s, but is %+v", sk.name, status, got)
		}
	}
}

func (s *soak) checkFolder() {
	want := map[string]string{}
	for _, sk := range s.skills {
		if sk.active != nil {
			want[sk.name] = sk.active.Digest()
		}
	}
	testenv.Eventually(s.t, fmt.Sprint("the folder to hold ", want), func() bool {
		got := map[string]string{}
		entries, _ := os.ReadDir(s.folder)
		for _, entry := range entries {
			bundle, err := skill.Read(filepath.Join(s.folder, entry.Name()))
			if err != nil {
				return false
			}
			got[entry.Name()] = bundle.Digest()
		}
		return maps.Equal(got, want)
	})
}
