package doctor

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/pkg/git"
	"github.com/skillbus/skillbus/services/agent/connect"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

// place is a folder from which an agent loads items of one kind. For Plugin it is
// the plugin's own folder.
type place struct {
	agent string
	kind  Kind
	dir   string
	name  string // a plugin's
	// skipsApproved leaves out the skills that have an active version, unread.
	skipsApproved bool
}

// skillFolders has each agent's folders under the home folder and under a project.
var skillFolders = []struct{ agent, home, project string }{
	{"agents", ".agents/skills", ".agents/skills"},
	{"codex", ".codex/skills", ".codex/skills"},
	{"cursor", ".cursor/skills", ".cursor/skills"},
	{"gemini", ".gemini/skills", ".gemini/skills"},
	{"copilot", ".copilot/skills", ".github/skills"},
	{"openclaw", ".openclaw/skills", ""},
	{"triggerfish", ".triggerfish/skills", ""},
	{"triggerfish", ".triggerfish/workspaces/main/skills", ""},
}

func (m Machine) claudeHome() string { return cmp.Or(m.ClaudeConfig, filepath.Join(m.Home, ".claude")) }

// places lists each folder that exists, once.
func (m Machine) places(connections []connect.Connection) []place {
	all := slices.Concat(claudePlaces(m.claudeHome()), m.pluginPlaces())
	for _, f := range skillFolders {
		all = append(all, place{agent: f.agent, kind: Skill, dir: filepath.Join(m.Home, f.home)})
	}
	if codex := os.Getenv("CODEX_HOME"); codex != "" {
		all = append(all, place{agent: "codex", kind: Skill, dir: filepath.Join(codex, "skills")})
	}
	for _, project := range m.projects(connections) {
		all = append(all, claudePlaces(filepath.Join(project, ".claude"))...)
		for _, f := range skillFolders {
			if f.project != "" {
				all = append(all, place{agent: f.agent, kind: Skill, dir: filepath.Join(project, f.project)})
			}
		}
	}
	for _, c := range connections {
		all = append(all, place{agent: string(c.Agent), kind: Skill, dir: c.Skills})
	}
	for _, dir := range folder.Known() {
		if folder.IsWatched(dir) {
			all = append(all, place{kind: Skill, dir: dir})
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(p place) bool {
		_, err := os.Stat(p.dir)
		repeat := seen[fspath.Resolve(p.dir)]
		seen[fspath.Resolve(p.dir)] = true
		return err != nil || repeat
	})
}

func claudePlaces(root string) []place {
	return []place{
		{agent: "claude", kind: Skill, dir: filepath.Join(root, "skills")},
		{agent: "claude", kind: Command, dir: filepath.Join(root, "commands")},
		{agent: "claude", kind: Subagent, dir: filepath.Join(root, "agents")},
	}
}

// projects lists the connected ones, and the working folder with those above it in
// its checkout.
func (m Machine) projects(connections []connect.Connection) []string {
	dirs := []string{m.Dir}
	if checkout, ok := git.Find(m.Dir); ok {
		for dir := m.Dir; dir != checkout.Root; dirs = append(dirs, dir) {
			dir = filepath.Dir(dir)
		}
	}
	for _, c := range connections {
		if c.Project != "" {
			dirs = append(dirs, c.Project)
		}
	}
	return dirs
}

type installedPlugins struct {
	Plugins map[string][]struct {
		InstallPath string `json:"installPath"`
	} `json:"plugins"`
}

// pluginPlaces lists the plugins from marketplaces, except those that are turned off.
func (m Machine) pluginPlaces() (places []place) {
	enabled := map[string]bool{}
	for _, file := range slices.Backward(m.settingsFiles(m.Dir)) {
		maps.Copy(enabled, readJSON[claudeSettings](file).EnabledPlugins)
	}
	installed := readJSON[installedPlugins](filepath.Join(m.claudeHome(), "plugins", "installed_plugins.json")).Plugins
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		if on, set := enabled[name]; set && !on {
			continue
		}
		for _, install := range installed[name] {
			places = append(places, place{agent: "claude", kind: Plugin, dir: install.InstallPath, name: name})
		}
	}
	return places
}
