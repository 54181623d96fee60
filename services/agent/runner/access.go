package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/agent/fspath"
	"github.com/skillbus/skillbus/services/agent/sandbox"
)

// Access is what the agent itself may reach in every run, whatever the skill.
type Access struct {
	// Hosts, Read and Env name hosts, paths and variables.
	Hosts, Read, Env []string
	// NoSandbox gives every run the rights and the environment of the runner.
	NoSandbox bool
}

// Check finds the mistakes in an Access, for a runner with this data folder.
func (a Access) Check(data string) error {
	for _, host := range a.Hosts {
		if _, err := policy.Normalize(events.Permission{Kind: events.GrantHost, Value: host}); err != nil {
			return fmt.Errorf("the allowed host %q is not one that a run can reach; give a name such as api.openai.com, or an address", host)
		}
	}
	for _, path := range a.Read {
		if _, err := os.Stat(absolute(path)); err != nil {
			return fmt.Errorf("an allowed path cannot be read: %w", err)
		}
		if sandbox.Within(fspath.Resolve(absolute(path)), fspath.Resolve(data)) {
			return fmt.Errorf("%s lies in the data folder, which no run may read; move it elsewhere", path)
		}
	}
	for _, name := range a.Env {
		if strings.Contains(name, "=") || strings.HasPrefix(strings.ToUpper(name), "SKILLBUS_") {
			return errors.New("an allowed variable is given by its name alone, and none that starts with SKILLBUS_; " +
				"keep its value with skillbus secret set NAME")
		}
	}
	return nil
}

// CheckSandbox proves that runs can be confined on this machine, unless none will be.
func (a Access) CheckSandbox(ctx context.Context) error {
	if a.NoSandbox {
		return nil
	}
	if err := sandbox.Check(ctx); err != nil {
		return fmt.Errorf("%w. To run skills with all of your own rights instead, give --no-sandbox to run, or --wake-no-sandbox to serve", err)
	}
	return nil
}

// protected lists what no grant opens: skillbus's own files, and the settings and
// skills of every agent.
func (r *Runner) protected() ([]string, error) {
	paths, err := r.Protected()
	if err != nil {
		return nil, err
	}
	paths = append(paths, r.Data, os.Getenv("CLAUDE_CONFIG_DIR"), os.Getenv("CODEX_HOME"))
	if home, err := os.UserHomeDir(); err == nil {
		paths = append(append(paths, sandbox.AgentFiles(home)...), filepath.Join(home, ".claude.json"))
	}
	for _, find := range []func() (string, error){os.UserConfigDir, os.UserCacheDir} {
		if dir, err := find(); err == nil {
			paths = append(paths, filepath.Join(dir, "skillbus"))
		}
	}
	return absoluteAll(slices.DeleteFunc(paths, func(path string) bool { return path == "" })), nil
}

// absolute also expands a leading ~/, as a grant has it.
func absolute(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return path // The sandbox refuses it.
		}
		path = filepath.Join(home, rest)
	}
	path, _ = filepath.Abs(path) // It fails only without a working folder.
	return path
}

func absoluteAll(paths []string) (all []string) {
	for _, path := range paths {
		all = append(all, absolute(path))
	}
	return all
}
