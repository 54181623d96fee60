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

	"github.com/skillbus/skillbus/services/agent/hook"
	"github.com/skillbus/skillbus/services/agent/runner"
)

const (
	serverName    = "skillbus"
	localSettings = "settings.local.json"
	urlVariable   = "SKILLBUS_URL"
)

type mcpServer struct {
	Type    string            `json:"type"`
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []HookHandler `json:"hooks"`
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
	return []settingsFile{s.serverFile(), {s.hooksFile(), s.addHooks, s.removeHooks}}
}

// serverFile is where the MCP entry goes. It holds this machine's paths, so for a
// checkout it goes under that project in the user's own file, unless told otherwise.
func (s Setup) serverFile() settingsFile {
	path, keys := filepath.Join(cmp.Or(s.ClaudeConfig, s.Home), ".claude.json"), []string{"mcpServers"}
	if s.Project != "" {
		if root := repositoryRoot(s.Project); root != "" && !s.Tracked {
			keys = []string{"projects", filepath.ToSlash(root), "mcpServers"}
		} else {
			path = filepath.Join(s.Project, ".mcp.json")
		}
	}
	return settingsFile{
		path:    path,
		connect: func(file *settings) error { return s.addServer(file, keys) },
		undo:    func(file *settings) error { return removeServer(file, keys) },
	}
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
		return filepath.Join(s.claudeFolder(), localSettings)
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

func (s Setup) addServer(file *settings, keys []string) error {
	servers, err := file.container("{}", keys...)
	if err != nil {
		return err
	}
	want := mcpServer{Type: "stdio", Command: s.Binary, Args: []string{"mcp"}, Env: map[string]string{}}
	var have mcpServer
	if entry := member(servers.value, serverName); entry != nil {
		have = decode[mcpServer](*entry)
	}
	// Variables that the user added, such as an agent's token, are kept but not printed.
	maps.Copy(want.Env, have.Env)
	if want.Env[urlVariable] == s.formerServer {
		delete(want.Env, urlVariable) // or drafts would still go there
	}
	maps.Copy(want.Env, s.Env)
	if have.Command != want.Command || !slices.Equal(have.Args, want.Args) || !maps.Equal(have.Env, want.Env) {
		file.put(servers, serverName, encode(want))
		want.Env = s.Env
		file.recordChange("+ %s.%s: %s", strings.Join(keys, "."), serverName, encode(want))
	}
	return nil
}

func removeServer(file *settings, keys []string) error {
	servers := &file.root
	for _, key := range keys {
		servers = member(servers, key)
	}
	if removeMember(servers, serverName) {
		file.recordChange("- %s.%s", strings.Join(keys, "."), serverName)
	}
	for ; len(keys) > 0; keys = keys[:len(keys)-1] {
		file.prune(keys...)
	}
	return nil
}

func (s Setup) addHooks(file *settings) error {
	for _, event := range hook.ClaudeEvents {
		groups, err := file.container("[]", "hooks", event.Name)
		if err != nil {
			return err
		}
		want := hookGroup{event.Matcher, []HookHandler{s.hookHandler()}}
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
func decode[T mcpServer | hookGroup | HookHandler](v hujson.Value) (value T) {
	_ = json.Unmarshal(v.Pack(), &value)
	return value
}

func encode[T mcpServer | hookGroup](value T) string {
	text, _ := json.Marshal(value) // strings cannot fail
	return string(text)
}
