package main

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/skillbus/skillbus/services/internal/testenv"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"skillbus": main})
}

// TestScripts runs testdata/*.txt against the real binary. $REPO is the root
// of the checkout, and $OWNER the owner's token.
func TestScripts(t *testing.T) {
	t.Parallel()
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("SKILLBUS_DATA", filepath.Join(env.WorkDir, ".data"))
			env.Setenv("SKILLBUS_OWNER_TOKEN", testenv.OwnerToken)
			env.Setenv("OWNER", testenv.OwnerToken)
			env.Vars = append(env.Vars, testenv.CommonEnv()...)
			return nil
		},
		// [sandbox] holds where one works, and always in CI.
		Condition: func(name string) (bool, error) {
			if name != "sandbox" {
				return false, errors.New("unknown condition " + name)
			}
			return testenv.CheckSandbox() == nil || os.Getenv("CI") != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":   exits,
			"serve":   serveScript,
			"await":   await,
			"capture": capture,
		},
	})
}

// exits STATUS CMD ARG... runs CMD and wants exactly that exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// serve [ARG...] starts a server on $SKILLBUS_DATA, with its output in the file
// serve.out, and waits until it is ready. Commands then act as its default
// agent, or as its owner after: env SKILLBUS_TOKEN=$OWNER
func serveScript(ts *testscript.TestScript, _ bool, args []string) {
	out, err := os.Create(ts.MkAbs("serve.out"))
	ts.Check(err)
	defer out.Close()
	cmd := exec.Command("skillbus", append([]string{"serve", "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0"}, args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = ts.MkAbs("."), out, out
	cmd.Env = testenv.CommonEnv()
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "SKILLBUS_DATA", "SKILLBUS_OWNER_TOKEN"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	testenv.KillOnExit(cmd)
	ts.Check(cmd.Start())
	ts.Defer(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	await(ts, false, []string{"is at http", "serve.out"})
	// The listener is open by now, and holds this request until all is ready.
	res, err := http.Get(datadir.Dir(ts.Getenv("SKILLBUS_DATA")).Read(datadir.URLFile) + "/healthz")
	ts.Check(err)
	ts.Check(res.Body.Close())
}

// await PATTERN FILE waits until FILE matches, or with ! until it does not.
func await(ts *testscript.TestScript, negate bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		text, _ := os.ReadFile(ts.MkAbs(args[1]))
		if pattern.Match(text) != negate {
			return
		}
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting; %s holds:\n%s", args[1], text)
		}
	}
}

// capture VARIABLE PATTERN FILE sets VARIABLE to the pattern's first group.
// FILE may be stdout.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile(args[2]))
	if match == nil {
		ts.Fatalf("no match for %q in %s", args[1], args[2])
	}
	ts.Setenv(args[0], match[1])
}
