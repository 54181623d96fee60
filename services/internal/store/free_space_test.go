package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func submitSized(t *testing.T, s *testenv.Server, name string, size int) error {
	padding := skill.File{Path: "data.txt", Data: []byte(strings.Repeat("a line\n", size/7))}
	_, err := s.Agent().Submit(t.Context(), testenv.Skill(name, "", "Fill.", padding), api.SubmitOptions{})
	return err
}

// fill submits ever smaller drafts until none is taken, and then decides.
func fill(t *testing.T, s *testenv.Server, want string) {
	t.Helper()
	s.Activate("active", "Be revoked.")
	s.Submit(s.Agent(), testenv.Skill("pending", "", "Be approved."))
	n := 0
	for _, size := range []int{1100 << 10, 100 << 10, 10 << 10} {
		var err error
		for ; err == nil; n++ {
			if err = submitSized(t, s, fmt.Sprint("filler-", n), size); n > 100 {
				t.Fatal("no draft was refused")
			}
		}
		if !strings.Contains(err.Error(), "kept for decisions") || !strings.Contains(err.Error(), want) {
			t.Fatal(err)
		}
	}
	s.Revoke("active")
	s.Approve("pending")
}

func TestAccountLimitLeavesRoomForDecisions(t *testing.T) {
	t.Parallel()
	file, address := filepath.Join(t.TempDir(), "nats.conf"), testenv.FreeAddress()
	archives := t.TempDir()
	limit := func(size string) {
		conf := fmt.Sprintf("listen: %q\njetstream {store_dir: %q, sync_interval: always}\naccounts {A {jetstream {max_file: %s}, users: [{user: u, password: p}]}}", address, archives, size)
		if err := os.WriteFile(file, []byte(conf), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	limit("3MB")
	nats := testenv.StartNATS(t, testenv.Must(server.ProcessConfigFile(file))(t))
	s := testenv.Serve(t, testenv.Options{Args: []string{"--nats", "nats://u:p@" + address}})
	fill(t, s, "account's max_file")

	limit("30MB")
	if err := nats.Reload(); err != nil {
		t.Fatal(err)
	}
	if err := submitSized(t, s, "recovered", 100<<10); err != nil {
		t.Fatal(err)
	}
}
