package connect

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skillbus/skillbus/services/agent/hook"
	"github.com/skillbus/skillbus/services/agent/runner"
)

const (
	serverName = "skillbus"
	hookArgs   = " hook claude"
)

type mcpServer struct {
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

// settingsFile is one of an agent's own files, and the edits that it needs.
type settingsFile struct {
	path          string
	connect, undo func(*settings) error
}

func (s Setup) settingsFiles() []settingsFile {
	if s.Agent != Claude {
		return nil
	}
	servers := filepath.Join(cmp.Or(s.ClaudeConfig, s.Home), ".claude.json")
	if s.Project != "" {
		servers = filepath.Join(s.Project, ".mcp.json")
	}
	return []settingsFile{{servers, s.addServer, removeServer}, {s.hooksFile(), s.addHooks, s.removeHooks}}
}

func (s Setup) claudeFolder() string {
	if s.Project != "" {
		return filepath.Join(s.Project, ".claude")
	}
	return cmp.Or(s.ClaudeConfig, filepath.Join(s.Home, ".claude"))
}

// hooksFile is, in a project, the one that is not committed: the hook's command
// holds this machine's paths.
func (s Setup) hooksFile() string {
	if s.Project != "" {
		return filepath.Join(s.claudeFolder(), "settings.local.json")
	}
	return filepath.Join(s.claudeFolder(), "settings.json")
}

func (s Setup) defaultWake() string {
	const claude = "claude -p --add-dir " + runner.DirPlaceholder
	switch {
	case s.Agent != Claude:
		return ""
	case s.Project != "":
		// A run starts outside the project, and must still meet the hook.
		return claude + " --settings " + Quote(s.hooksFile())
	}
	return claude
}

// Quote makes text one word for a shell.
func Quote(text string) string {
	quoted, _ := syntax.Quote(text, syntax.LangBash) // only a NUL fails, and no path has one
	return quoted
}

func (s Setup) addServer(file *settings) error {
	servers, err := file.container("{}", "mcpServers")
	if err != nil {
		return err
	}
	want := mcpServer{Type: "stdio", Command: s.Binary, Args: []string{"mcp"}}
	var have mcpServer
	if entry := member(servers.value, serverName); entry != nil {
		have = decode[mcpServer](*entry)
	}
	// Variables that the user added, such as an agent's token, are kept but not printed.
	if want.Env = maps.Clone(have.Env); want.Env == nil {
		want.Env = s.Env
	}
	maps.Copy(want.Env, s.Env)
	if have.Command != want.Command || !slices.Equal(have.Args, want.Args) || !maps.Equal(have.Env, want.Env) {
		file.put(servers, serverName, encode(want))
		want.Env = s.Env
		file.recordChange("+ mcpServers.%s: %s", serverName, encode(want))
	}
	return nil
}

func removeServer(file *settings) error {
	if removeMember(member(&file.root, "mcpServers"), serverName) {
		file.recordChange("- mcpServers.%s", serverName)
	}
	file.prune("mcpServers")
	return nil
}

func (s Setup) hookCommand() string {
	var command strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		command.WriteString(name + "=" + Quote(s.Env[name]) + " ")
	}
	return command.String() + Quote(filepath.ToSlash(s.Binary)) + hookArgs
}

// isHook also knows the hook of a binary that has since moved.
func (s Setup) isHook(handler hujson.Value) bool {
	command := decode[hookHandler](handler).Command
	return command == s.hookCommand() || strings.HasSuffix(command, hookArgs) && strings.Contains(command, "skillbus")
}

func (s Setup) addHooks(file *settings) error {
	for _, event := range hook.ClaudeEvents {
		groups, err := file.container("[]", "hooks", event.Name)
		if err != nil {
			return err
		}
		want := hookGroup{event.Matcher, []hookHandler{{"command", s.hookCommand()}}}
		if slices.ContainsFunc(elements(groups.value), func(g hujson.Value) bool { return reflect.DeepEqual(decode[hookGroup](g), want) }) {
			continue
		}
		s.removeHook(file, event.Name)
		file.push(groups, encode(want))
		file.recordChange("+ hooks.%s: %s", event.Name, encode(want))
	}
	return nil
}

func (s Setup) removeHooks(file *settings) error {
	for _, event := range hook.ClaudeEvents {
		s.removeHook(file, event.Name)
		file.prune("hooks", event.Name)
	}
	file.prune("hooks")
	return nil
}

// removeHook keeps any other handler that shares a group with the hook.
func (s Setup) removeHook(file *settings, event string) {
	removeElements(member(member(&file.root, "hooks"), event), func(group hujson.Value) bool {
		handlers := member(&group, "hooks")
		if !removeElements(handlers, s.isHook) {
			return false
		}
		file.recordChange("- hooks.%s: skillbus%s", event, hookArgs)
		return len(elements(handlers)) == 0
	})
}

// decode gives the zero value for whatever has another shape.
func decode[T mcpServer | hookGroup | hookHandler](v hujson.Value) (value T) {
	_ = json.Unmarshal(v.Pack(), &value)
	return value
}

func encode[T mcpServer | hookGroup](value T) string {
	text, _ := json.Marshal(value) // strings cannot fail
	return string(text)
}
