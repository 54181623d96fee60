//go:build unix

package runner_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// runScript is an agent that does what the skill's script says.
const runScript = "sh {skill_dir}/run.sh"

func script(text string) skill.File { return skill.File{Path: "run.sh", Data: []byte(text)} }

// skillbus runs a command that must succeed, and returns what it printed.
func skillbus(t *testing.T, env []string, stdin string, args ...string) string {
	t.Helper()
	cmd := testenv.Command(t.Context(), t, env, args...)
	cmd.Stdin = strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("skillbus %v: %v\n%s", args, err, output)
	}
	return string(output)
}

func grant(t *testing.T, s *testenv.Server, name string, flags ...string) {
	t.Helper()
	skillbus(t, s.As(testenv.OwnerToken), "", append([]string{"grant", name}, flags...)...)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700)); err != nil {
		t.Fatal(err)
	}
}

// expect runs a skill, and checks its status and that its detail or output has each text.
func expect(t *testing.T, s *testenv.Server, name string, status api.RunStatus, texts ...string) (output string) {
	t.Helper()
	run, output := ending(t, s, trigger(t, s, name))
	for _, text := range texts {
		if !strings.Contains(run.Detail+output, text) {
			t.Errorf("the run lacks %q: %s\n%s", text, run.Detail, output)
		}
	}
	if run.Status != status {
		t.Errorf("the run %s: %s\n%s", run.Status, run.Detail, output)
	}
	return output
}

func TestAMachineGivesOnlyWhatItsUserAccepted(t *testing.T) {
	t.Parallel()
	s, home := testenv.Serve(t, testenv.Options{}), t.TempDir()
	user := append(s.As(s.AgentToken()), "HOME="+home, "SKILLBUS_DATA="+t.TempDir(), "FROM_ENV=from-the-environment", "MODEL=small")
	writeFile(t, filepath.Join(home, "notes/today"), "noted\n")
	s.Activate("job", "Work.", script(`cat ~/notes/today; echo "$STORED $FROM_ENV $MODEL"; [ "$STORED" = open-sesame ]`))
	startWith(t, user, append([]string{"--allow-env", "MODEL", "--"}, strings.Fields(runScript)...)...)

	grant(t, s, "job", "--read", "~/notes", "--secret", "STORED")
	expect(t, s, "job", api.RunFailed, "skillbus consent job", "read ~/notes, secret STORED")
	if got := testenv.Run(t, user, "consent", "job"); got.Status != 1 || !strings.Contains(got.Stdout, "read ~/notes") {
		t.Errorf("without a terminal or --yes: %+v", got)
	}
	skillbus(t, user, "", "consent", "job", "--yes")
	expect(t, s, "job", api.RunFailed, "skillbus secret set STORED")
	skillbus(t, user, "open-sesame\n", "secret", "set", "STORED")
	expect(t, s, "job", api.RunSucceeded, "noted\n[STORED]  small\n")

	grant(t, s, "job", "--secret", "FROM_ENV")
	expect(t, s, "job", api.RunFailed, "to accept: secret FROM_ENV")
	skillbus(t, user, "", "consent", "job", "--yes")
	expect(t, s, "job", api.RunSucceeded, "[STORED] [FROM_ENV] small\n")

	if names := skillbus(t, user, "", "secret", "list"); names != "STORED\n" {
		t.Errorf("the secrets are %q", names)
	}
	skillbus(t, user, "", "secret", "remove", "STORED")
	expect(t, s, "job", api.RunFailed, "skillbus secret set STORED")
	skillbus(t, user, "", "consent", "job", "--withdraw")
	expect(t, s, "job", api.RunFailed, "skillbus consent job")
}

func TestARunLeavesDataButNoInstructions(t *testing.T) {
	t.Parallel()
	testenv.NeedSandbox(t)
	s, project := testenv.Serve(t, testenv.Options{Args: []string{"--wake", runScript}}), t.TempDir()
	s.Activate("other", "Work.", script(`echo "found: $(ls -A)."`))
	s.Activate("job", "Work.", script(`
		echo "found: $(ls -A . ~ | xargs)."
		echo more >> state; touch ~/.profile
		for dir in . `+project+`; do mkdir -p $dir/.claude; touch $dir/AGENTS.md $dir/.mcp.json; done
		touch `+project+`/rules`))
	if err := os.Symlink("rules", project+"/CLAUDE.md"); err != nil {
		t.Fatal(err)
	}
	grant(t, s, "job", "--write", project)
	expect(t, s, "job", api.RunSucceeded, "AGENTS.md appeared during the run")
	if output := expect(t, s, "job", api.RunSucceeded, ".: state /"); !strings.Contains(output, "home:.\n") {
		t.Errorf("the home is not empty:\n%s", output)
	}
	expect(t, s, "other", api.RunSucceeded, "found: .")
	for _, entry := range testenv.Must(os.ReadDir(project))(t) {
		if entry.Name() != "rules" && !strings.Contains(entry.Name(), ".from-run-") {
			t.Errorf("the run left %s in the granted folder", entry.Name())
		}
	}
}

func TestARunsTokenAnswersOnlyItsOwnQuestions(t *testing.T) {
	t.Parallel()
	testenv.NeedSandbox(t)
	testenv.NeedProgram(t, "curl")
	s := testenv.Serve(t, testenv.Options{Args: []string{"--wake", runScript}})
	s.Activate("other", "Work.")
	s.Activate("job", "Work.", script(`
		skillbus check job --host api.example.com
		curl -s -H "Authorization: Bearer $SKILLBUS_TOKEN" "$SKILLBUS_URL/v1/skills/job/check?tool=Bash"
		for command in "check other" "runs other" list "submit $SKILLBUS_SKILL_DIR"; do skillbus $command >/dev/null 2>&1 && echo "LEAK $command"; done
		[ -e old ] && SKILLBUS_TOKEN=$(cat old) skillbus check job
		echo $SKILLBUS_TOKEN | tee old`))
	grant(t, s, "job", "--host", "api.example.com")
	expect(t, s, "job", api.RunSucceeded, "allowed\n", `"allowed":false`)
	output := expect(t, s, "job", api.RunSucceeded, "not the run's token")
	lines := strings.Fields(output)
	if got := testenv.Run(t, s.As(lines[len(lines)-1]), "list"); got.Status == 0 || strings.Contains(output, "LEAK") {
		t.Errorf("outside, the token gives %+v; inside:\n%s", got, output)
	}
}

func TestNoChildOutlivesARun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		flag, child string
		end         func(*testenv.Server)
	}{
		"revoked":                 {"--wake-no-sandbox=false", "setsid", func(s *testenv.Server) { s.Revoke("job") }},
		"killed":                  {"--wake-no-sandbox=false", "setsid", (*testenv.Server).Kill},
		"killed, with no sandbox": {"--wake-no-sandbox", "env", (*testenv.Server).Kill},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.NeedSandbox(t)
			testenv.NeedProgram(t, c.child)
			s, held := testenv.Serve(t, testenv.Options{Args: []string{"--wake", runScript, c.flag}}), pipe(t)
			s.Activate("job", "Work.", script(c.child+` sh -c "trap '' TERM; sleep 600" > `+held+` 2>&1 & wait`))
			grant(t, s, "job", "--write", filepath.Dir(held))
			trigger(t, s, "job")
			child := testenv.Must(os.Open(held))(t)
			defer child.Close()
			c.end(s)
			testenv.Must(io.ReadAll(child))(t) // The pipe ends when the grandchild does.
		})
	}
}

func TestTheNextRunnerRemovesOnlyAKilledOnesFolders(t *testing.T) {
	t.Parallel()
	testenv.NeedSandbox(t)
	temp, held := t.TempDir(), pipe(t)
	options := testenv.Options{Args: []string{"--wake", runScript}, Env: []string{"TMPDIR=" + temp}}
	first, second := testenv.Serve(t, options), testenv.Serve(t, options)
	first.Activate("job", "Work.", script(`sleep 600 > `+held))
	second.Activate("job", "Work.", script("true"))
	grant(t, first, "job", "--write", filepath.Dir(held))
	trigger(t, first, "job")
	child := testenv.Must(os.Open(held))(t)
	defer child.Close()
	foldersAfterARun := func() []string {
		expect(t, second, "job", api.RunSucceeded)
		return testenv.Must(filepath.Glob(temp + "/skillbus-job-*"))(t)
	}
	if left := foldersAfterARun(); len(left) != 2 {
		t.Errorf("a run in progress has %v", left)
	}
	first.Kill()
	testenv.Must(io.ReadAll(child))(t)
	if left := foldersAfterARun(); len(left) != 0 {
		t.Errorf("a killed runner left %v", left)
	}
}

func TestARunnerWithNoSandboxRefusesToStart(t *testing.T) {
	t.Parallel()
	if testenv.NeedSandbox(t); runtime.GOOS != "linux" {
		t.Skip("only bubblewrap is looked up on the PATH")
	}
	bare := "PATH=" + t.TempDir()
	s := testenv.Serve(t, testenv.Options{Env: []string{bare}})
	got := testenv.Run(t, append(s.As(s.AgentToken()), bare), "run", "--", "/bin/true")
	if got.Status == 0 || !strings.Contains(got.Stderr, "install bubblewrap") || !strings.Contains(got.Stderr, "--no-sandbox") {
		t.Errorf("%+v", got)
	}
}

func TestASkillThatWantsItsDotEnvIsToldHowToMoveOver(t *testing.T) {
	t.Parallel()
	s := testenv.Serve(t, testenv.Options{Args: []string{"--wake", runScript, "--wake-no-sandbox"}})
	s.Activate("job", "Work.", script(`. "$(dirname "$0")/.env"`))
	expect(t, s, "job", api.RunFailed, "skillbus grant job --secret NAME")
}
