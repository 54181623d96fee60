//go:build unix

package testenv_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// A test that needs a second test process runs itself in a child.
const childVariable = "TESTENV_CHILD"

func child(t *testing.T) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childVariable+"=1", "TMPDIR="+t.TempDir())
	return cmd
}

func TestNoServerOutlivesAKilledTest(t *testing.T) {
	if os.Getenv(childVariable) != "" {
		fmt.Println(testenv.Serve(t, testenv.Options{}).URL)
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	cmd := child(t)
	testenv.Must(cmd.StdinPipe())(t)
	lines := bufio.NewScanner(testenv.Must(cmd.StdoutPipe())(t))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	address, found := "", false
	for !found && lines.Scan() {
		address, found = strings.CutPrefix(lines.Text(), "http://")
	}
	refuses := func() bool {
		conn, err := net.Dial("tcp", address)
		return err != nil || conn.Close() != nil
	}
	if refuses() {
		t.Error("the server did not start")
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	testenv.Eventually(t, "the server to end", refuses)
}

// go test runs packages side by side, and a port is idle until its server starts.
func TestTwoProcessesNeverGetOneAddress(t *testing.T) {
	addresses := make([]string, 500)
	for i := range addresses {
		addresses[i] = testenv.FreeAddress()
	}
	if os.Getenv(childVariable) != "" {
		fmt.Println(strings.Join(addresses, " "))
		return
	}
	runtime.GC() // must not release them
	theirs := strings.Fields(string(testenv.Must(child(t).Output())(t)))
	if len(theirs) < len(addresses) {
		t.Fatalf("the child printed %q", theirs)
	}
	for _, address := range addresses {
		if slices.Contains(theirs, address) {
			t.Errorf("both got %s", address)
		}
	}
}
