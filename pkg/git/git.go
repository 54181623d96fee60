// Package git asks about the checkout that a folder is in. It changes nothing.
package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Checkout is a working tree.
type Checkout struct{ Root string }

// Find returns the checkout that holds dir, which must be absolute. It does not
// need git.
func Find(dir string) (Checkout, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return Checkout{Root: dir}, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return Checkout{}, false
		}
		dir = parent
	}
}

// Rel returns the path of dir within the checkout, with slashes.
func (c Checkout) Rel(dir string) string {
	rel, _ := filepath.Rel(c.Root, dir) // both are absolute
	return filepath.ToSlash(rel)
}

// Excludes returns the path of the checkout's info/exclude.
func (c Checkout) Excludes() string {
	gitDir := filepath.Join(c.Root, ".git")
	// In a linked worktree or a submodule, .git is a file.
	if info, err := os.Stat(gitDir); err == nil && !info.IsDir() {
		if common, err := CommonDir(c.Root); err == nil {
			gitDir = common
		}
	}
	return filepath.Join(gitDir, "info", "exclude")
}

// CommonDir returns the git folder that all working trees of dir's repository share.
func CommonDir(dir string) (string, error) {
	return Run(dir, "rev-parse", "--path-format=absolute", "--git-common-dir")
}

// UserExcludes returns the path of the user's own ignore file for this checkout. Its
// configuration may name another than the global one, itself or through includeIf.
func (c Checkout) UserExcludes() string {
	if file := c.configuredExcludes(); filepath.IsAbs(file) {
		return file
	} else if file != "" {
		return filepath.Join(c.Root, file)
	}
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		return filepath.Join(config, "git", "ignore")
	}
	home, _ := os.UserHomeDir() // without one there is no such file
	return filepath.Join(home, ".config", "git", "ignore")
}

// settingMaxAge spares a checkout's many skills a process each, and lets a running
// sync see a change.
const settingMaxAge = 2 * time.Second

type setting struct {
	value  string
	readAt time.Time
}

// excludesSettings maps a Checkout to its setting.
var excludesSettings sync.Map

func (c Checkout) configuredExcludes() string {
	if known, ok := excludesSettings.Load(c); ok && time.Since(known.(setting).readAt) < settingMaxAge {
		return known.(setting).value
	}
	file, _ := Run(c.Root, "config", "--path", "core.excludesFile") // it is seldom set
	excludesSettings.Store(c, setting{file, time.Now()})
	return file
}

// Tracked lists the files under dir that git tracks, relative to dir.
func Tracked(dir string) ([]string, error) {
	out, err := Run(dir, "ls-files", "-z")
	// A stray .git makes no repository.
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, nil
	}
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Run returns the output of a git command that only reads. A checkout's own
// configuration cannot make it start a file system monitor.
func Run(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"--no-optional-locks", "-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir = dir
	// Inside one of git's hooks, these name the hook's repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		reason, _, _ := strings.Cut(stderr.String(), "\n")
		return "", fmt.Errorf("git %s: %w %s", args[0], err, reason)
	}
	return strings.TrimRight(string(out), "\r\n"), nil
}
