package testenv

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/skillbus/skillbus/services/agent/sandbox"
)

// CheckSandbox says why this machine has no sandbox, if it has none.
var CheckSandbox = sync.OnceValue(func() error { return sandbox.Check(context.Background()) })

// NeedSandbox skips a test on a machine with no sandbox. In CI it fails it.
func NeedSandbox(t testing.TB) {
	t.Helper()
	skipUnlessCI(t, CheckSandbox())
}

// NeedProgram skips a test if a program is missing. In CI it fails it.
func NeedProgram(t testing.TB, name string) {
	t.Helper()
	_, err := exec.LookPath(name)
	skipUnlessCI(t, err)
}

func skipUnlessCI(t testing.TB, missing error) {
	t.Helper()
	if missing != nil && os.Getenv("CI") != "" {
		t.Fatal(missing)
	} else if missing != nil {
		t.Skip(missing)
	}
}
