package store_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// original is a server with some history, and its backup.
type original struct {
	*testenv.Server
	file, helperToken string
}

func newOriginal(t *testing.T) original {
	t.Parallel()
	o := original{Server: testenv.Serve(t, testenv.Options{}), file: filepath.Join(t.TempDir(), "backup")}
	o.helperToken = o.NewToken("helper", api.Agent, skill.Public)
	o.Activate("kept", "Keep <this> & that.")
	o.Activate("revoked", "Go away.")
	o.Revoke("revoked")
	o.Submit(o.Agent(), testenv.Skill("large", "", "Wait.", skill.File{Path: "data.txt", Data: bytes.Repeat([]byte("a line\n"), 100_000)}))
	o.Wants(0, []string{"backup", o.file}, "3 archives")
	return o
}

// checkCopy wants restored to hold what o does, and to wait for an owner.
func (o original) checkCopy(t *testing.T, restored *testenv.Server) {
	t.Helper()
	want, got := o.Events(""), restored.Events("")
	if diff := cmp.Diff(want, got[:len(want)]); diff != "" || got[len(want)].Data.Name() != "LogRestored" {
		t.Fatalf("the log differs, or goes on with %s:\n%s", got[len(want)].Type, diff)
	}
	for _, args := range [][]string{{"list", "--json"}, {"show", "kept", "--json"}, {"diff", "large"}} {
		if diff := cmp.Diff(o.Wants(0, args), restored.Wants(0, args)); diff != "" {
			t.Fatalf("%v differs:\n%s", args, diff)
		}
	}
	restored.Wants(0, []string{"verify"}, "3 archives: 0 faults")
	helper := client.New(restored.URL, o.helperToken)
	if _, err := helper.Delivery(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "skillbus resume") {
		t.Fatalf("before resume, an agent got %v", err)
	}
	restored.Wants(0, []string{"resume"}, "resumed")
	testenv.Must(helper.Delivery(t.Context(), ""))(t)
}

// unstarted is a server whose data folder is empty.
func unstarted(t *testing.T) *testenv.Server {
	s := testenv.Serve(t, testenv.Options{})
	s.Kill()
	if err := os.RemoveAll(filepath.Join(s.Data, "jetstream")); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRestoreGivesTheSameState(t *testing.T) {
	o := newOriginal(t)
	if mode := testenv.Must(os.Stat(o.file))(t).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the backup has mode %v", mode)
	}
	// The folder still has the agent's token of another log.
	s := unstarted(t)
	restore := []string{"restore", o.file, "--data", s.Data}
	o.Wants(0, restore, "skillbus resume")
	o.Wants(1, restore, "already holds a log")
	s.Start()
	o.checkCopy(t, s)
	if got := testenv.Must(s.Delivered())(t); !slices.Equal(got, []string{"kept"}) {
		t.Fatalf("delivered %v", got)
	}

	// A loss among the restored events still shows.
	revocation := s.Events("SkillRevoked")[0]
	s.Stop()
	s.Tamper(func(b *bus.Bus) {
		_ = testenv.Must(b.JetStream.Stream(t.Context(), events.Stream))(t).DeleteMsg(t.Context(), revocation.Position)
	})
	s.Start()
	s.Wants(1, []string{"verify"}, fmt.Sprint("at position ", revocation.Position))
}

func TestRestoreMovesToACluster(t *testing.T) {
	o := newOriginal(t)
	c := testenv.Must(testenv.NewCluster(t.TempDir(), testenv.ClusterOptions{Workers: []string{"gateway,author,scanner,approval"}}))(t)
	t.Cleanup(c.Close)
	for _, n := range c.Nodes {
		if err := n.Start(); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Must(c.Connect(t.Context()))(t).Close()
	if r := testenv.Run(t, []string{"SKILLBUS_NATS_SEED=" + c.Keys.Seed}, "restore", o.file, "--nats", c.NATSURL); r.Status != 0 {
		t.Fatal(r)
	}
	if err := c.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	s := c.Gateway(t, 0)
	o.checkCopy(t, s)

	// A report reaches another gateway's copy.
	agent, b := client.New(s.URL, o.AgentToken()), testenv.Must(c.Connect(t.Context()))(t)
	t.Cleanup(b.Close)
	other := runReports(t, b)
	testenv.Eventually(t, "the report", func() bool {
		reported, failed := agent.Report(t.Context(), api.Report{Host: "desk", Folder: "/skills"})
		all, unread := other.All(t.Context())
		return failed == nil && unread == nil && slices.ContainsFunc(all, func(r *lifecycle.Report) bool { return r.ID == reported.ID })
	})
	other.stop()

	// The loss of the leader is no loss of events.
	testenv.Must(c.Leader(t.Context()))(t).Kill()
	testenv.Eventually(t, "a new leader", func() bool {
		_, err := agent.Submit(t.Context(), testenv.Skill("after", "", "Carry on."), api.SubmitOptions{Wait: true})
		return err == nil
	})
	s.Wants(0, []string{"verify"}, "0 faults")
	s.Wants(0, []string{"resume"}, "nothing to resume")
}

func TestAlteredBackupChangesNothing(t *testing.T) {
	o := newOriginal(t)
	whole := testenv.Must(os.ReadFile(o.file))(t)
	lines := bytes.SplitAfter(whole, []byte("\n"))
	for name, altered := range map[string][]byte{
		"empty":        nil,
		"cut":          whole[:len(whole)/2],
		"no trailer":   bytes.Join(lines[:len(lines)-2], nil),
		"line removed": bytes.Join(slices.Delete(slices.Clone(lines), 6, 7), nil),
		"edited":       bytes.Replace(whole, []byte(`"role":"agent"`), []byte(`"role":"owner"`), 1),
		"doubled":      slices.Concat(whole, whole),
	} {
		file, data := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), "data")
		if err := os.WriteFile(file, altered, 0o600); err != nil {
			t.Fatal(err)
		}
		o.Wants(1, []string{"restore", file, "--data", data}, "nothing was changed")
		if _, err := os.Stat(data); err == nil {
			t.Errorf("%s: the data folder was made", name)
		}
	}
}

func TestInterruptedRestoreDoesNotServe(t *testing.T) {
	o := newOriginal(t)
	whole := testenv.Must(os.ReadFile(o.file))(t)
	s := unstarted(t)
	s.Tamper(func(b *bus.Bus) {
		part := io.LimitReader(bytes.NewReader(whole), int64(bytes.Index(whole, []byte("SkillRevoked"))))
		if err := store.Restore(t.Context(), b, part, testenv.Must(store.CheckBackup(bytes.NewReader(whole)))(t)); !errors.Is(err, store.ErrInvalidBackup) {
			t.Fatal(err)
		}
	})
	o.Wants(2, []string{"serve", "--data", s.Data, "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0"}, "run skillbus restore again")
	o.Wants(0, []string{"restore", o.file, "--data", s.Data})
	s.Start()
	o.checkCopy(t, s)
}

func TestBackupUnderLoadIsWhole(t *testing.T) {
	o := newOriginal(t)
	ctx, stop := context.WithCancel(t.Context())
	var load sync.WaitGroup
	load.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			_, _ = o.Agent().Submit(ctx, testenv.Skill(fmt.Sprint("load-", i), "", "Arrive."), api.SubmitOptions{})
		}
	})
	o.Await("SkillCreated", 10)
	o.Wants(0, []string{"backup", o.file})
	stop()
	load.Wait()
	s := unstarted(t)
	o.Wants(0, []string{"restore", o.file, "--data", s.Data})
	s.Start()
	s.Wants(0, []string{"verify"}, "0 faults")
}

func TestBackupOfADamagedStoreKeepsTheEarlierOne(t *testing.T) {
	o := newOriginal(t)
	earlier := testenv.Must(os.ReadFile(o.file))(t)
	o.Stop()
	o.EditBlock(store.ArchivesStream, "Go away", testenv.FlipBit)
	o.Start()
	o.Wants(1, []string{"backup", o.file}, "revoked: the archive of", "was kept")
	if !bytes.Equal(earlier, testenv.Must(os.ReadFile(o.file))(t)) {
		t.Fatal("the earlier backup was replaced")
	}
	o.Wants(1, []string{"backup", o.file + ".2"}, "saved", "revoked: the archive of")
}
