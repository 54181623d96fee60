package natsapi_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestGoExamples(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-C", testenv.Root(), "-o", bin, "./examples/go/agent", "./examples/go/subscriber").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	checkExamples(t, func(name string) []string { return []string{filepath.Join(bin, name)} })
}

func TestNodeExamples(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(testenv.Root(), "examples", "node")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil && os.Getenv("CI") != "true" {
		t.Skip("the Node examples need: npm ci --prefix examples/node")
	}
	checkExamples(t, func(name string) []string { return []string{"node", filepath.Join(dir, name+".mjs")} })
}

func checkExamples(t *testing.T, program func(name string) []string) {
	s := testenv.Serve(t, testenv.Options{})
	example := func(role api.Role) *exec.Cmd {
		name := "my-" + string(role)
		args := append(program(string(role)), s.NATSURL, name)
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "SKILLBUS_TOKEN="+s.NewToken(name, role, skill.Internal)), t.Output()
		return cmd
	}
	subscriber := example(api.Subscriber)
	lines := bufio.NewScanner(testenv.Must(subscriber.StdoutPipe())(t))
	if err := subscriber.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = subscriber.Wait() })
	if out, err := example(api.Agent).Output(); err != nil || !strings.HasPrefix(string(out), "notion-tasks PENDING_APPROVAL sha256:") {
		t.Fatalf("the agent printed %q: %v", out, err)
	}
	for _, event := range []string{"SkillCreated", "SkillScanned"} {
		if lines.Scan(); !strings.HasPrefix(lines.Text(), "notion-tasks ") || !strings.HasSuffix(lines.Text(), event) {
			t.Fatalf("the subscriber printed %q, not %s", lines.Text(), event)
		}
	}
}
