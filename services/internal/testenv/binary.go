// Package testenv runs the real skillbus binary for tests.
package testenv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Root is the root of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

var (
	// Build returns the path of the skillbus binary, for a program that is not a test.
	Build     = sync.OnceValues(buildSkillbus)
	buildNATS = sync.OnceValues(func() (string, error) { return goBuild("nats-server", "github.com/nats-io/nats-server/v2") })
)

// buildSkillbus gives the binary the race detector if the test has it.
func buildSkillbus() (string, error) {
	if err := statSources(); err != nil {
		return "", err
	}
	info, ok := debug.ReadBuildInfo()
	if ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return goBuild(filepath.Join("race", "skillbus"), "-race", "./services/skillbus")
	}
	return goBuild("skillbus", "./services/skillbus")
}

// statSources makes a test's cached result depend on the binary's sources. The
// go command knows only of what a test imports and the files that it looks at.
func statSources() error {
	for _, name := range []string{"go.mod", "deploy", "events", "pkg", "services"} {
		err := filepath.WalkDir(filepath.Join(Root(), name), func(path string, _ fs.DirEntry, err error) error {
			if err == nil {
				_, err = os.Stat(path)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// goBuild keeps a program in bin/, so that the go command links it only when the
// code has changed, however many packages' tests ask for it.
func goBuild(name string, args ...string) (string, error) {
	path := filepath.Join(Root(), "bin", name)
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if out, err := exec.Command("go", append([]string{"build", "-C", Root(), "-o", path}, args...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", name, err, out)
	}
	return path, nil
}

// Binary returns the path of the skillbus binary.
func Binary(t testing.TB) string {
	t.Helper()
	return Must(Build())(t)
}

// Command prepares the binary to run with these variables and none of the
// developer's own SKILLBUS_ ones.
func Command(ctx context.Context, t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(ctx, Binary(t), args...)
	cmd.Env = environment(append([]string{"SKILLBUS_DATA=" + t.TempDir()}, env...))
	KillOnExit(cmd)
	return cmd
}

func environment(added []string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SKILLBUS_") })
	return slices.Concat(inherited, CommonEnv(), added)
}

// CommonEnv is for every process under test. A race ends it, it does not sleep for a
// second as it exits, and the hook does not take a busy server for one that is away.
func CommonEnv() []string {
	return []string{"GORACE=halt_on_error=1 atexit_sleep_ms=0", "SKILLBUS_TEST_HOOK_TIMEOUT=1m"}
}

// Result is what a command printed, and its exit status.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs the binary to its end.
func Run(t testing.TB, env []string, args ...string) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := Command(t.Context(), t, env, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// waitTimeout only ends a test that would hang.
const waitTimeout = 90 * time.Second

// Eventually waits for something that gives no signal.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(waitTimeout); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
