package store_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// canary repeats nothing, so compression, which NATS applies to large entries of a
// Raft log, leaves its first occurrence as it is.
const canary = "q7zx4kvj9wm2hpb8"

var eraseVictim = []string{"erase", "victim", "--reason", "It held a password."}

// leakyVictim has the canary in its manifest, in a finding, and in a file's name and text.
func leakyVictim(files ...skill.File) *skill.Bundle {
	frontmatter := "tags: [" + canary + "]\nnetwork_domains: [" + canary + ".example.com]"
	return testenv.Skill("victim", frontmatter, testenv.Flagged+" "+canary, append(files, skill.File{Path: canary + ".md", Data: []byte(testenv.Flagged)})...)
}

// holdingCanary lists the files under dir that hold the canary.
func holdingCanary(t *testing.T, dir string) (paths []string) {
	if err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(canary)) {
			paths = append(paths, filepath.ToSlash(path))
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return paths
}

func anyIn(paths []string, folder string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.Contains(path, "/"+folder+"/") })
}

func wantCanaryInStreams(t *testing.T, dir string) {
	t.Helper()
	if found := holdingCanary(t, dir); !anyIn(found, events.Stream) || !anyIn(found, store.ArchivesStream) {
		t.Fatalf("the canary is only in %v, so its absence would prove nothing", found)
	}
}

func wantNoCanary(t *testing.T, dir string) {
	t.Helper()
	if found := holdingCanary(t, dir); len(found) > 0 {
		t.Fatalf("the canary is still in %v", found)
	}
}

// takeBackup returns the file, and counts its events and decoded archives that hold the canary.
func takeBackup(t *testing.T, s *testenv.Server) (file string, inEvents, inArchives int) {
	file = filepath.Join(t.TempDir(), "backup")
	s.Wants(0, []string{"backup", file})
	for line := range bytes.Lines(testenv.Must(os.ReadFile(file))(t)) {
		var decoded struct{ Archive struct{ Bytes []byte } }
		if err := json.Unmarshal(line, &decoded); err != nil {
			t.Fatal(err)
		}
		inEvents += min(1, bytes.Count(line, []byte(canary)))
		inArchives += min(1, bytes.Count(decoded.Archive.Bytes, []byte(canary)))
	}
	return file, inEvents, inArchives
}

func startRun(t *testing.T, s *testenv.Server) api.Run {
	run := testenv.Must(s.Owner().Trigger(t.Context(), "victim"))(t)
	return testenv.Must(s.Agent().Claim(t.Context(), run, api.Claim{Runner: "runner", Seconds: 600}))(t)
}

func finishRun(t *testing.T, s *testenv.Server, run api.Run) {
	testenv.Must(s.Agent().Finish(t.Context(), run, api.Ending{
		Runner: "runner", Outcome: events.Failed, Detail: canary, Output: []byte(canary),
		Reach: events.Reach{BlockedHosts: []string{canary + ".example.org"}},
	}))(t)
}

func TestErasingLeavesNoByteOfAVersion(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testenv.Serve(t, testenv.Options{})
	s.Activate("bystander", "Stand by.")
	// It is too large for one message, so it is staged first.
	noise := make([]byte, bus.MaxInline)
	_, _ = rand.Read(noise)
	leak := leakyVictim(skill.File{Path: "noise.bin", Data: noise})
	s.Submit(s.Agent(), leak)
	s.Approve("victim")
	s.Wants(0, []string{"grant", "victim", "--host", canary + ".example.net"})
	// The state forgets the first of these runs, whose output is still stored.
	for range 21 {
		finishRun(t, s, startRun(t, s))
	}
	inProgress := startRun(t, s)
	s.Wants(1, eraseVictim, "revoke it first")
	s.Wants(0, []string{"revoke", "victim", "--reason", "It says " + canary})
	clean := s.Submit(s.Agent(), testenv.Skill("victim", "", "No password."))
	s.Stop()
	s.Tamper(func(b *bus.Bus) {
		// An author that was killed leaves a copy that no event names.
		testenv.Must(testenv.Must(store.OpenArchives(ctx, b))(t).Put(ctx, leak.Pack()))(t)
	})
	s.Start()
	wantCanaryInStreams(t, s.Data)
	if _, inEvents, inArchives := takeBackup(t, s); inEvents == 0 || inArchives == 0 {
		t.Fatal("an earlier backup lacks the canary, so a later one's would prove nothing")
	}
	before := s.Events("")

	s.Wants(1, append(eraseVictim, "--digest", ""), "--digest is empty")
	s.Wants(0, append(eraseVictim, "--digest", leak.Digest()), "Erased victim", api.ShortDigest(clean.Digest)+" (version 2, pending)", "Earlier backups")
	wantNoCanary(t, s.Data)
	finishRun(t, s, inProgress)
	if receipt := testenv.Must(s.Agent().Submit(ctx, leak, api.SubmitOptions{Watcher: true}))(t); receipt.Changed || receipt.Standing != api.Erased {
		t.Errorf("a watcher got %+v", receipt)
	}
	if _, err := s.Agent().Submit(ctx, leak, api.SubmitOptions{}); !api.IsErased(err) {
		t.Errorf("submitting it again gave %v", err)
	}
	wantNoCanary(t, s.Data)
	for i, e := range s.Events("")[:len(before)] {
		if e.ID != before[i].ID || e.Position != before[i].Position {
			t.Fatalf("%+v has become %+v", before[i], e)
		}
	}

	shown := func(s *testenv.Server) string {
		s.Wants(0, verify)
		wantDelivered(t, s, "bystander")
		return s.Wants(0, []string{"show", "victim", "--digest", leak.Digest(), "--json"}, "It held a password.", `"erased"`) +
			s.Wants(0, []string{"runs", "victim", "--json"})
	}
	live := shown(s)
	if strings.Contains(live+s.Wants(0, []string{"events", "--json"}), canary) {
		t.Fatal("the running server still tells of the canary")
	}
	s.Kill()
	s.Start()
	if diff := cmp.Diff(live, shown(s)); diff != "" {
		t.Fatalf("a restarted server differs:\n%s", diff)
	}

	file, inEvents, inArchives := takeBackup(t, s)
	if inEvents+inArchives > 0 {
		t.Fatalf("a later backup has the canary in %d events and %d archives", inEvents, inArchives)
	}
	restored := unstarted(t)
	s.Wants(0, []string{"restore", file, "--data", restored.Data})
	restored.Start()
	restored.Wants(0, resume)
	if diff := cmp.Diff(live, shown(restored)); diff != "" {
		t.Fatalf("a restored server differs:\n%s", diff)
	}
	restored.Wants(0, eraseVictim, "(version 1)", "(version 2)")
	restored.Wants(0, verify)

	// Among the gaps that the erasure left, a real loss still shows.
	deleting(t, s, last(s, "SkillErased"))
	s.Wants(1, verify, "victim")
}

// erasedHalfway records the erasure of a rejected victim, and deletes nothing.
func erasedHalfway(t *testing.T, h *testenv.Harness) {
	leak := leakyVictim()
	h.Append("victim", &events.SkillCreated{
		Digest: leak.Digest(), Author: "agent", Agent: "agent", Manifest: events.Manifest{Description: canary},
		Archive: testenv.Must(h.Archives.Put(t.Context(), leak.Pack()))(t),
	})
	h.Append("victim", &events.SkillRejected{Decision: events.Decision{ID: "no", Digest: leak.Digest()}, Reason: canary})
	h.Append("victim", &events.SkillErased{Digest: leak.Digest(), By: "owner", Reason: "A leak."})
}

func TestAnErasureIsFinishedAfterACrash(t *testing.T) {
	t.Parallel()
	for _, crash := range []string{"before the tombstone", "after the tombstone"} {
		t.Run(crash, func(t *testing.T) {
			ctx, s := t.Context(), testenv.Serve(t, testenv.Options{})
			s.Stop()
			s.Tamper(func(b *bus.Bus) {
				h := testenv.HarnessOn(t, b)
				defer h.Log.Close()
				erasedHalfway(t, h)
				if crash == "after the tombstone" {
					// A backup adds the tombstone, and deletes nothing.
					var backup bytes.Buffer
					if err := store.WriteBackup(ctx, &backup, h.Log, h.Archives); err != nil || strings.Contains(backup.String(), canary) {
						t.Fatalf("%v\n%s", err, &backup)
					}
				}
			})
			wantCanaryInStreams(t, s.Data)
			s.Start()
			testenv.Eventually(t, "the deletion", func() bool { return len(holdingCanary(t, s.Data)) == 0 })
			if tombstones := s.Events("LogErased"); len(tombstones) != 1 {
				t.Errorf("%d tombstones", len(tombstones))
			}
			wantDelivered(t, s)
		})
	}
}

func TestAProcessThatLagsSeesNoDamageInAnErasure(t *testing.T) {
	t.Parallel()
	ctx, h := t.Context(), testenv.NewHarness(t)
	lagging := testenv.Must(store.OpenLog(ctx, h.Bus))(t)
	defer lagging.Close()
	// Its fold waits while the state is held. A reader buffers 500 messages, so the
	// victim's events are deleted before it asks for them.
	lagging.View(func(*lifecycle.State) {
		for range 520 {
			h.Append(events.Server, &events.MessageSetAside{})
		}
		erasedHalfway(t, h)
		if err := store.FinishErasures(ctx, h.Log, h.Archives, []string{"victim"}); err != nil {
			t.Error(err)
		}
	})
	if err := lagging.Wait(ctx, func(s *lifecycle.State) bool {
		if s.Held() != nil || len(s.Damaged()) > 0 {
			t.Errorf("at position %d: %v, %v", s.Position(), s.Held(), s.Damaged())
		}
		return s.Skill("victim") != nil && s.Skill("victim").Newest.Standing == api.Erased
	}); err != nil {
		t.Fatal(err)
	}
}

func TestAProcessThatStartsOrVerifiesDuringErasuresSeesNoDamage(t *testing.T) {
	t.Parallel()
	ctx, h := t.Context(), testenv.NewHarness(t)
	var digests []string
	for i := range 12 {
		draft := testenv.Skill("victim", "", fmt.Sprint("Draft ", i))
		digests = append(digests, draft.Digest())
		h.Append("victim", &events.SkillCreated{
			Digest: draft.Digest(), Author: "agent", Agent: "agent", Manifest: events.Manifest{Description: canary},
			Archive: testenv.Must(h.Archives.Put(ctx, draft.Pack()))(t),
		})
	}
	erasing, erasers := errgroup.Group{}, make(chan struct{})
	for _, half := range [][]string{digests[:6], digests[6:]} {
		erasing.Go(func() (err error) {
			for _, digest := range half {
				_, failed := h.Log.Append(ctx, "victim", func(*lifecycle.State) (events.Data, error) { return &events.SkillErased{Digest: digest}, nil })
				err = errors.Join(err, failed, store.FinishErasures(ctx, h.Log, h.Archives, []string{"victim"}))
			}
			return err
		})
	}
	go func() {
		defer close(erasers)
		if err := erasing.Wait(); err != nil {
			t.Error(err)
		}
	}()
	for done := false; !done; {
		select {
		case <-erasers:
			done = true
		default:
		}
		started := testenv.Must(store.OpenLog(ctx, h.Bus))(t)
		started.View(func(s *lifecycle.State) {
			if s.Held() != nil || len(s.Damaged()) > 0 {
				t.Errorf("started at position %d: %v, %v", s.Position(), s.Held(), s.Damaged())
			}
		})
		if faults := testenv.Must(store.Verify(ctx, started, h.Archives))(t).Faults; len(faults) > 0 {
			t.Errorf("verify found %v", faults)
		}
		started.Close()
	}
	wantNoCanary(t, h.Bus.DataDir)
}

func TestABackupThatAnErasureOvertakesFails(t *testing.T) {
	t.Parallel()
	h := testenv.NewHarness(t)
	h.Append("bystander", &events.SkillCreated{Manifest: events.Manifest{Description: strings.Repeat("Fill the buffer. ", 5000)}})
	erased := false
	err := store.WriteBackup(t.Context(), writerFunc(func() {
		if !erased {
			erased = true
			erasedHalfway(t, h)
		}
	}), h.Log, h.Archives)
	if err == nil || !strings.Contains(err.Error(), "take another") {
		t.Fatal(err)
	}
}

type writerFunc func()

func (f writerFunc) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestASweepLeavesNoBytes(t *testing.T) {
	t.Parallel()
	ctx, h := t.Context(), testenv.NewHarness(t)
	kept := testenv.Must(h.Archives.Put(ctx, []byte("It shares the block.")))(t)
	testenv.Must(h.Archives.Put(ctx, []byte(canary)))(t)
	if err := h.Archives.Sweep(ctx, map[string]bool{kept.ID: true}, time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	wantNoCanary(t, h.Bus.DataDir)
}

func TestErasingReachesEveryNode(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := testenv.StartCluster(t, testenv.ClusterOptions{Workers: []string{"gateway,approval", "author,scanner"}})
	s := c.Gateway(t, 0)
	agent := client.New(s.URL, s.NewToken("builder", api.Agent, skill.Confidential))
	s.Submit(agent, testenv.Skill("bystander", "", "Stand by."))
	s.Submit(agent, leakyVictim(skill.File{Path: "long.md", Data: bytes.Repeat([]byte("It is compressed. "), 1000)}))
	for _, n := range c.Nodes {
		testenv.Eventually(t, "the canary in each stream and Raft log of "+n.Name, func() bool {
			found := holdingCanary(t, n.Data)
			rafts := slices.DeleteFunc(slices.Clone(found), func(path string) bool { return !strings.Contains(path, "/_js_/") })
			return anyIn(found, events.Stream) && anyIn(found, store.ArchivesStream) && len(rafts) == 2
		})
	}
	leader := testenv.Must(c.Leader(ctx))(t)
	down := c.Nodes[(slices.Index(c.Nodes, leader)+1)%len(c.Nodes)]
	down.Kill()
	s.Wants(2, eraseVictim, "Erased victim", "still on disk", "Raft log")
	testenv.Eventually(t, "the wait to show", func() bool {
		health, _ := s.Owner().Health(t.Context())
		return strings.Contains(fmt.Sprint(health), "still on disk")
	})
	_, inEvents, inArchives := takeBackup(t, s)
	if inEvents+inArchives > 0 {
		t.Fatal("a backup taken while the deletion waits has the canary")
	}

	if err := c.Start(ctx); err != nil {
		t.Fatal(err)
	}
	for _, n := range c.Nodes {
		testenv.Eventually(t, "the deletion on "+n.Name, func() bool { return !anyIn(holdingCanary(t, n.Data), "streams") })
	}
	s.Wants(0, verify)
	// A node snapshots every few minutes, and as it stops. That empties a Raft log
	// unless an entry is in flight, as during an election.
	for _, n := range c.Nodes {
		testenv.Eventually(t, "a snapshot of "+n.Name, func() bool {
			if err := c.Start(ctx); err != nil {
				t.Fatal(err)
			}
			n.Stop()
			return len(holdingCanary(t, n.Data)) == 0
		})
	}
}
