package skill

import (
	"os"
	"path/filepath"
)

// PluginManifest makes a folder among Claude Code's skills a plugin, with or
// without a SKILL.md. A plugin's hooks and servers start with every session.
const PluginManifest = ".claude-plugin/plugin.json"

// IsPlugin reports whether dir has a [PluginManifest].
func IsPlugin(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, PluginManifest))
	return err == nil
}
