package runner

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skillbus/skillbus/services/agent/fspath"
	"github.com/skillbus/skillbus/services/agent/sandbox"
)

// prepareWorkingFolder removes what an agent would load from it, or one run could
// instruct the next.
func prepareWorkingFolder(dir string) error {
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return err
	}
	for _, path := range append(sandbox.AgentFiles(dir), filepath.Join(dir, ".env"), filepath.Join(dir, ".github")) {
		if err := sandbox.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// linkTarget is a link's own text, and where that leads in the end. The two differ
// if the link is broken, or passes through another.
type linkTarget struct{ written, resolved string }

// agentFilesIn returns the agents' files that exist in some folders.
func agentFilesIn(dirs []string) map[string]linkTarget {
	found := map[string]linkTarget{}
	for _, dir := range dirs {
		for _, path := range sandbox.AgentFiles(dir) {
			if fspath.Exists(path) {
				written, _ := os.Readlink(path) // It may be no link.
				found[path] = linkTarget{written, fspath.Resolve(path)}
			}
		}
	}
	return found
}

// disarmNewAgentFiles renames the agents' files that appeared in a granted folder, or
// now lead elsewhere. The sandbox keeps those that exist read-only, but cannot forbid a name.
func (j *job) disarmNewAgentFiles(before map[string]linkTarget) {
	for path, target := range agentFilesIn(j.command.Write) {
		if was, existed := before[path]; existed && was == target {
			continue
		}
		renamed := fmt.Sprintf("%s.from-run-%.8s", path, strings.ToLower(rand.Text()))
		if err := os.Rename(path, renamed); err != nil {
			j.note("%s appeared during the run, and an agent would load it; remove it (%v)", path, err)
		} else {
			j.note("%s appeared during the run, and an agent would load it, so it is now %s", path, filepath.Base(renamed))
		}
	}
}
