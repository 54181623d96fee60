package testenv

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var update = flag.Bool("update", false, "rewrite the published schemas from the Go types")

// KeepDerived fails unless the file holds what was derived. With -update it writes it.
func KeepDerived(t *testing.T, path string, derived []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, derived, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if published, _ := os.ReadFile(path); !bytes.Equal(published, derived) {
		t.Errorf("%s differs from the Go types. If the change is meant, run:\n\tgo test ./services/internal/testenv ./services/gateway -run GoTypes -update\n%s",
			path, udiff.Unified("published", "derived", string(published), string(derived)))
	}
}
