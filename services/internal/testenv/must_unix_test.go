//go:build unix

package testenv_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/skillbus/skillbus/services/internal/testenv"
)

// The tests here watch a test fail or die, so they run themselves in a child.
const childVariable = "TESTENV_CHILD"

func child(t *testing.T) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childVariable+"=1", "TMPDIR="+t.TempDir())
	return cmd
}

func TestMustFailsOnlyItsOwnTest(t *testing.T) {
	if os.Getenv(childVariable) != "" {
		fail := func() {
			testenv.Must(0, errors.New("out of ink"))
			fmt.Println("went on")
		}
		for name, test := range map[string]func(*testing.T){
			"direct":  func(*testing.T) { fail() },
			"cleanup": func(t *testing.T) { t.Cleanup(fail) },
			"goroutine": func(*testing.T) {
				var group sync.WaitGroup
				group.Go(fail)
				group.Wait()
			},
			"bystander": func(*testing.T) {},
		} {
			t.Run(name, func(t *testing.T) { t.Parallel(); test(t) })
		}
		return
	}
	data, _ := child(t).CombinedOutput()
	output := string(data)
	for name, result := range map[string]string{"direct": "FAIL", "cleanup": "FAIL", "goroutine": "FAIL", "bystander": "PASS"} {
		if want := result + ": " + t.Name() + "/" + name; !strings.Contains(output, want) {
			t.Errorf("the output lacks %q:\n%s", want, output)
		}
	}
	if strings.Count(output, "must_unix_test.go:") != 3 || strings.Contains(output, "went on") || strings.Contains(output, "panic") {
		t.Errorf("want three failures at the caller's line, and no panic:\n%s", output)
	}
}

func TestNoServerOutlivesAKilledTest(t *testing.T) {
	if os.Getenv(childVariable) != "" {
		fmt.Println(testenv.Serve(t, testenv.Options{}).URL)
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	cmd := child(t)
	testenv.Must(cmd.StdinPipe())
	lines := bufio.NewScanner(testenv.Must(cmd.StdoutPipe()))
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
