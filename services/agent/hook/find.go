package hook

import (
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/pkg/skill"
)

// find returns the folders that Claude Code might load for a command from dir.
func (h Hook) find(command, dir string) (found []string) {
	add := func(path string) {
		if filepath.IsAbs(path) && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	for _, path := range skillFolders(h.roots(dir)...) {
		if matchesCommand(path, command) {
			add(path)
		}
	}
	// "apps/web:deploy" is a subfolder's skill.
	scope, name, scoped := strings.Cut(command, ":")
	if scoped {
		for _, path := range skillFolders(filepath.Join(h.Project, scope, ".claude"), filepath.Join(dir, scope, ".claude")) {
			if matchesCommand(path, name) {
				add(path)
			}
		}
	}
	return found
}

// roots lists the .claude folders that a session in dir reads.
func (h Hook) roots(dir string) []string {
	roots := []string{h.Home, filepath.Join(h.Project, ".claude")}
	for at, below := dir, ""; at != below; at, below = filepath.Dir(at), at {
		roots = append(roots, filepath.Join(at, ".claude"))
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func skillFolders(roots ...string) (folders []string) {
	for _, root := range roots {
		entries, _ := os.ReadDir(filepath.Join(root, "skills")) // Claude Code cannot load an unreadable folder either
		for _, e := range entries {
			if !e.Type().IsRegular() {
				folders = append(folders, filepath.Join(root, "skills", e.Name()))
			}
		}
	}
	return folders
}

// matchesCommand reports whether Claude Code loads anything in dir for a command. It
// takes the folder's name, the frontmatter's name as written, and for a plugin
// "PLUGIN:anything" or the frontmatter's name of any of its commands and skills.
func matchesCommand(dir, command string) bool {
	if filepath.Base(dir) == command || hasName(filepath.Join(dir, skill.FileName), command) {
		return true
	}
	if !skill.IsPlugin(dir) {
		return false
	}
	if strings.HasPrefix(command, pluginName(dir)+":") {
		return true
	}
	named := false
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() && skill.IsLocal(e.Name()) && path != "." {
			return fs.SkipDir
		}
		named = named || strings.EqualFold(filepath.Ext(path), ".md") && hasName(filepath.Join(dir, path), command)
		return nil
	})
	return named
}

// pluginName reads a map, since a struct would also take a key in another case.
func pluginName(dir string) (name string) {
	var manifest map[string]json.RawMessage
	_ = json.Unmarshal(readText(filepath.Join(dir, skill.PluginManifest)), &manifest) // a broken plugin is not loaded
	_ = json.Unmarshal(manifest["name"], &name)
	return name
}

var nameField = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^["']?name["']?[ \t]*:(.*)(?:\n[ \t].*)*`)
})

// hasName reports whether a Markdown file's frontmatter has this name. Claude
// Code also loads frontmatter that is not quite YAML.
func hasName(file, name string) bool {
	names := func(frontmatter string) bool {
		var fields struct{ Name string }
		return yaml.Unmarshal([]byte(frontmatter), &fields) == nil && strings.TrimSpace(fields.Name) == name
	}
	front, _, _, ok := skill.Split(string(readText(file)))
	if !ok || name == "" {
		return false
	}
	return names(front) || slices.ContainsFunc(nameField().FindAllStringSubmatch(front, -1), func(field []string) bool {
		return strings.TrimSpace(field[1]) == name || names(field[0])
	})
}

// readText returns nothing for a pipe or a device, which could make the hook
// time out.
func readText(path string) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, skill.MaxSkillFileSize))
	return bytes.TrimPrefix(text, []byte("\uFEFF"))
}
