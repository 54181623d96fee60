package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/services/agent/fspath"
)

// AgentFiles lists the paths in dir, existing or not, from which an agent that
// starts there takes instructions, settings, skills or MCP servers. Those that
// exist in a folder of Write stay read-only.
func AgentFiles(dir string) []string {
	paths := []string{
		".claude", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", ".agents", "AGENTS.md", "AGENTS.override.md",
		".codex", ".gemini", "GEMINI.md", ".cursor", ".cursorrules", ".copilot", ".openclaw", ".triggerfish",
	}
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// isAgentFile reports whether path is, or lies in, one of some folder's [AgentFiles].
func isAgentFile(path string) bool {
	parent := filepath.Dir(path)
	return parent != path && (withinAny(path, AgentFiles(parent)) || isAgentFile(parent))
}

// Within reports whether path is dir or lies in it. Both must be clean.
func Within(path, dir string) bool {
	if runtime.GOOS == "darwin" { // Its file systems ignore case.
		path, dir = strings.ToLower(path), strings.ToLower(dir)
	}
	return dir != "" && (path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/"))
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

// realLocations resolves the links above each path. A path that is itself a link is
// listed with its target, since neither may be replaced.
func realLocations(paths []string) (located []string) {
	parents := map[string]string{} // Most are in the home.
	for _, path := range paths {
		parent := filepath.Dir(path)
		if parents[parent] == "" {
			parents[parent] = fspath.Resolve(parent)
		}
		path = filepath.Join(parents[parent], filepath.Base(path))
		if _, err := os.Readlink(path); err == nil {
			located = append(located, fspath.Resolve(path))
		}
		located = append(located, path)
	}
	return located
}
