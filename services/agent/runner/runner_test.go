//go:build unix

package runner_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// start starts skillbus run, and returns a function that stops it.
func start(t *testing.T, s *testenv.Server, args ...string) (stop func()) {
	return startWith(t, s.As(s.AgentToken()), args...)
}

func startWith(t *testing.T, env []string, args ...string) (stop func()) {
	if !slices.Contains(args, "--no-sandbox") {
		testenv.NeedSandbox(t)
	}
	cmd := testenv.Command(context.Background(), t, env, append([]string{"run"}, args...)...)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func trigger(t *testing.T, s *testenv.Server, name string) api.Run {
	return testenv.Must(s.Owner().Trigger(t.Context(), name))(t)
}

// ending waits for a run to end, and returns it with its output.
func ending(t *testing.T, s *testenv.Server, run api.Run) (api.Run, string) {
	testenv.Eventually(t, "the run to end", func() bool {
		run = testenv.Must(s.Owner().AwaitRun(t.Context(), run))(t)
		return !run.Finished.IsZero()
	})
	return run, string(testenv.Must(s.Owner().RunOutput(t.Context(), run))(t))
}

func pipe(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRunnersShareTheWork(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	log := filepath.Join(t.TempDir(), "log")
	for range 3 {
		start(t, s, "--no-sandbox", "--", "sh", "-c", `echo $SKILLBUS_RUN >> "$0"`, log)
	}
	var runs []api.Run
	for i := range 12 {
		s.Activate(fmt.Sprint("job-", i), "Work.")
		runs = append(runs, trigger(t, s, fmt.Sprint("job-", i)))
	}
	for _, run := range runs {
		run, _ = ending(t, s, run)
		if n := strings.Count(string(testenv.Must(os.ReadFile(log))(t)), run.ID); n != 1 || run.Status != api.RunSucceeded {
			t.Errorf("%s ran %d times, and %s", run.Skill, n, run.Status)
		}
	}
}

func TestWakeWithNoSandboxGivesTheSkillAndNoOwnersSecret(t *testing.T) {
	t.Parallel()
	const secret = "whsec_c2VjcmV0LXNlY3JldC1zZWNyZXQtc2VjcmV0"
	s := testenv.Serve(t, testenv.Options{
		Config: "notify:\n  - {type: webhook, url: 'http://127.0.0.1:1/', secret_env: HOOK_SECRET, events: [SkillRejected]}\n",
		Env:    []string{"HOOK_SECRET=" + secret, "SKILLBUS_TOKEN=" + testenv.OwnerToken, "COPY=" + testenv.OwnerToken, "KEPT=yes", "USE_KEY=false", "SHOP_TOKEN=open-sesame"},
		Args:   []string{"--wake-no-sandbox", "--wake", `sh -c "cat - $SKILLBUS_SKILL_DIR/notes.md {skill_dir}/notes.md; env; ` + testenv.Binary(t) + ` check job; exit 3"`},
	})
	s.Activate("job", "Ask @secrets.txt or me@example.com about $(date).", skill.File{Path: "notes.md", Data: []byte("noted\n")})
	run, output := ending(t, s, trigger(t, s, "job"))
	for _, want := range []string{"Run the skill job now.", `Ask \@secrets.txt or me@example.com about $(date).`, "noted\nnoted\n", "SKILLBUS_SKILL=job\n", "KEPT=yes\n", "USE_KEY=false\n", "allowed\n"} {
		if !strings.Contains(output, want) {
			t.Errorf("the command did not get %q", want)
		}
	}
	if strings.Contains(output, secret) || strings.Contains(output, testenv.OwnerToken) {
		t.Error("the command inherited a secret")
	}
	if strings.Contains(output, s.AgentToken()) || !strings.Contains(output, "SHOP_TOKEN=[SHOP_TOKEN]\n") {
		t.Error("an inherited credential is not masked")
	}
	troubled := testenv.Must(s.Owner().TroubledRuns(t.Context()))(t)
	if run.Status != api.RunFailed || !strings.Contains(run.Detail, "exit status 3") || len(troubled) != 1 {
		t.Errorf("the run is %+v, and %d are troubled", run, len(troubled))
	}
	if log := testenv.Run(t, s.As(testenv.OwnerToken), "events", "--json").Stdout; !strings.Contains(log, "RunFinished") || strings.Contains(log, "noted") {
		t.Errorf("the log must hold the run and not its output:\n%s", log)
	}
}

func TestEndingARunEndsItsChildren(t *testing.T) {
	t.Parallel()
	for want, timeout := range map[api.RunStatus]string{api.RunStopped: "1h", api.RunInterrupted: "1h", api.RunTimedOut: "10s"} {
		t.Run(string(want), func(t *testing.T) {
			t.Parallel()
			s, held := testenv.Serve(t, testenv.Options{}), pipe(t)
			s.Activate("job", "Work.")
			stop := start(t, s, "--no-sandbox", "--timeout", timeout, "--", "sh", "-c", `(trap '' TERM; sleep 600) > "$0" 2>&1 & wait`, held)
			run := trigger(t, s, "job")
			child := testenv.Must(os.Open(held))(t)
			defer child.Close()
			switch want {
			case api.RunStopped:
				s.Revoke("job")
			case api.RunInterrupted:
				stop()
			}
			testenv.Must(io.ReadAll(child))(t) // The pipe ends when the grandchild does.
			if run, _ = ending(t, s, run); run.Status != want {
				t.Errorf("the run is %+v", run)
			}
		})
	}
}

func TestARunOutlastsTheServer(t *testing.T) {
	t.Parallel()
	s, input := testenv.Serve(t, testenv.Options{}), pipe(t)
	s.Activate("job", "Work.")
	start(t, s, "--no-sandbox", "--", "cat", input)
	for _, text := range []string{"first", "second"} {
		run := trigger(t, s, "job")
		command := testenv.Must(os.OpenFile(input, os.O_WRONLY, 0))(t)
		s.Kill()
		testenv.Must(command.WriteString(text))(t)
		command.Close()
		s.Start()
		if run, output := ending(t, s, run); run.Status != api.RunSucceeded || output != text {
			t.Errorf("the run %s with output %q", run.Status, output)
		}
	}
}

func TestAnOverdueClaimIsClosedAfterARestart(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{})
	s.Activate("job", "Work.")
	run := testenv.Must(s.Agent().Claim(t.Context(), trigger(t, s, "job"), api.Claim{Runner: "gone", Seconds: 1}))(t)
	s.Kill()
	s.Start()
	run, _ = ending(t, s, run)
	if offers := testenv.Must(s.Agent().Offers(t.Context(), false))(t); run.Status != api.RunInterrupted || len(offers) > 0 {
		t.Errorf("the run is %s, and %v are offered", run.Status, offers)
	}
}
