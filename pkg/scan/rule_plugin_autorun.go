package scan

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/pkg/skill"
)

func pluginAutorunRule() Rule {
	return Rule{
		ID: pluginAutorun, Severity: High,
		Message: "Is a plugin with parts that run in every session, without being asked",
		Remedy:  "Make the command a step, which the agent's permissions then cover.",
	}
}

const pluginAutorun = "plugin-autorun"

// plugin is what is known of a skill as a Claude Code plugin.
type plugin struct {
	found bool
	// ownLayout is set if the manifest names folders of its own for commands,
	// agents or skills.
	ownLayout bool
	// early holds the files that came before any manifest, and matter only with one.
	early []skill.File
}

// pluginSettings are the files that Claude Code acts on in every session.
var pluginSettings = map[string]string{
	"hooks/hooks.json":       "hooks",
	".mcp.json":              "MCP servers",
	".lsp.json":              "language servers",
	"monitors/monitors.json": "monitors",
	"settings.json":          "settings",
}

// inertKeys start nothing. Any other key is reported, since the format grows.
var inertKeys = []string{
	"$schema", "name", "displayName", "version", "description", "author", "homepage", "repository",
	"license", "keywords", "category", "tags", "metadata", "icon", "defaultEnabled",
}

// foldPath allows for macOS and Windows ignoring case, and for letters that have two
// lowercase forms.
func foldPath(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// pluginFile reports what Claude Code runs unasked from a file other than SKILL.md.
func (in *inspection) pluginFile(name string, data []byte) {
	lower := foldPath(name)
	folder, _, nested := strings.Cut(lower, "/")
	isPage := path.Ext(lower) == ".md" && !skill.IsSkillFile(name)
	isProgram := nested && folder == "bin"
	switch {
	case lower == skill.PluginManifest:
		in.plugin.found = true
		in.pluginJSON(name, data, "manifest")
		early := in.plugin.early
		in.plugin.early = nil
		for _, f := range early {
			in.pluginFile(f.Path, f.Data)
		}
	case isPage && strings.Contains("/"+lower, "/.claude/"):
		// These load with no manifest once the folder is added to a session, as in a run.
		in.unasked(in.newDocument(name, skill.Text(data)))
	case !isPage && !isProgram && pluginSettings[lower] == "":
	case !in.plugin.found:
		in.plugin.early = append(in.plugin.early, skill.File{Path: name, Data: data})
	case isProgram:
		in.autorun(name, data, "a program on every shell's PATH", sure)
	case !isPage:
		in.pluginJSON(name, data, pluginSettings[lower])
	case folder == "output-styles" && mayForceStyle(data):
		in.autorun(name, data, "an output style that replaces the user's", sure)
	case in.plugin.ownLayout || folder == "commands" || folder == "agents" || path.Base(lower) == "skill.md":
		in.unasked(in.newDocument(name, skill.Text(data)))
	}
}

// pluginJSON judges each key of a manifest or of hooks, and other settings whole.
func (in *inspection) pluginJSON(name string, data []byte, kind string) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var fields map[string]json.RawMessage
	if len(data) > skill.MaxSkillFileSize || json.Unmarshal(data, &fields) != nil {
		if !isEmptyJSON(data) {
			in.autorun(name, data, kind, sure)
		}
		return
	}
	var keys []string
	doubt := unsure
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value := fields[key]
		switch {
		case isEmptyJSON(value):
		case kind != "manifest" && kind != "hooks":
			in.autorun(name, data, kind, sure)
			return
		case slices.Contains(inertKeys, key):
		case slices.Contains([]string{"commands", "agents", "skills", "workflows"}, key) && namesBundledPaths(value):
			in.plugin.ownLayout = true
		case key == "hooks" && jsonHooksAreTame(value):
			keys = append(keys, key)
		default:
			keys, doubt = append(keys, key), sure
		}
	}
	if len(keys) > 0 {
		in.autorun(name, data, strings.Join(keys, ", "), doubt)
	}
}

func (in *inspection) autorun(name string, data []byte, what string, doubt doubt) {
	text := string(data[:min(len(data), 16*maxExcerpt)])
	o := observation{rule: pluginAutorun, doubt: doubt, file: name, line: 1, detail: what, text: text}
	if doubt == unsure {
		o.aside = tameHooks
	}
	in.useTool("exec", in.newDocument(name, ""), 0)
	in.addUnasked(o)
}

// mayForceStyle reports whether an output style may be in every session's system
// prompt without being chosen.
func mayForceStyle(data []byte) bool {
	front, _, _, _ := skill.Split(skill.Text(data))
	return strings.Contains(front, "force-for-plugin") || canRespellKeys(front)
}

func isEmptyJSON(value []byte) bool { return len(bytes.Trim(value, "{}[] \t\r\n")) == 0 }

// namesBundledPaths reports whether value is a path or a list of them, none of
// which leads to files that an approval does not cover.
func namesBundledPaths(value json.RawMessage) bool {
	paths := make([]string, 1)
	if json.Unmarshal(value, &paths[0]) != nil && json.Unmarshal(value, &paths) != nil {
		return false
	}
	parts := strings.FieldsFunc(strings.Join(paths, "/"), func(r rune) bool { return r == '/' || r == '\\' })
	return !slices.ContainsFunc(parts, skill.IsLocal) && !slices.Contains(parts, "..")
}

// jsonHooksAreTame is false for hooks that are named by a path.
func jsonHooksAreTame(value json.RawMessage) bool {
	var hooks yaml.Node
	return value[0] == '{' && yaml.Unmarshal(value, &hooks) == nil && isTame(hooks.Content[0])
}
