package hook

import (
	"cmp"
	"encoding/json"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/agent/fspath"
)

const skillTool = "Skill"

// sessionOnlyTools reach nothing outside the session, so no skill need
// declare them.
var sessionOnlyTools = []string{
	"AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "StructuredOutput", "ReportFindings",
	"SendUserMessage", "SubagentHandback", "EndConversation",
	"ToolSearch", "WaitForMcpServers", "RefreshMcpTools", "ListAgents", "CronList",
	"TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate",
}

// ToolCall is one call of a tool, as Claude Code describes it.
type ToolCall struct {
	Tool      string                     `json:"tool_name"`
	Arguments map[string]json.RawMessage `json:"tool_input"`
}

// Use is the tool that is called, and the hosts that its arguments name.
func (call ToolCall) Use() api.Use {
	if slices.Contains(sessionOnlyTools, call.Tool) {
		return api.Use{}
	}
	use := api.Use{Tools: []string{call.permissionRule()}}
	for _, name := range []string{"url", "uri"} {
		if address := call.argument(name); address != "" && address != "about:blank" {
			use.Hosts = append(use.Hosts, address)
		}
	}
	var socket struct {
		URL string `json:"url"`
	}
	if json.Unmarshal(call.Arguments["ws"], &socket) == nil && socket.URL != "" {
		use.Hosts = append(use.Hosts, socket.URL)
	}
	if policy.Group(call.Tool) == "exec" {
		use.Hosts = append(use.Hosts, hostsInShell(call.argument("command"))...)
	}
	return use
}

// permissionRule spells the call as a permission rule would, as in "Bash(git status)".
func (call ToolCall) permissionRule() string {
	var specifier string
	switch call.Tool {
	case "Bash", "PowerShell":
		specifier = call.argument("command")
	case "Agent", "Task":
		specifier = call.argument("subagent_type")
	case skillTool:
		specifier = call.argument("skill", "command")
	case "WebFetch":
		if address, err := url.Parse(call.argument("url")); err == nil {
			specifier = "domain:" + strings.ToLower(address.Hostname())
		}
	}
	if specifier == "" {
		return call.Tool
	}
	return call.Tool + "(" + specifier + ")"
}

// callee is the agent or workflow that the call starts, if any.
func (call ToolCall) callee() string {
	switch call.Tool {
	case "Agent", "Task":
		return call.argument("subagent_type")
	case "Workflow":
		return call.argument("name")
	}
	return ""
}

// readsOnly reports whether the tool does no more than read inside one of the
// folders, once links are followed.
func (in input) readsOnly(folders []string) bool {
	var path string
	switch pattern := in.argument("pattern"); in.Tool {
	case "Read":
		path = in.argument("file_path")
	case "Grep", "LS":
		path = cmp.Or(in.argument("path"), ".")
	case "Glob":
		// Alternatives in braces may each be a path of their own.
		if strings.Contains(pattern, "..") || strings.Contains(pattern, "{/") || strings.Contains(pattern, ",/") || strings.HasPrefix(pattern, "~") {
			return false
		}
		if path = cmp.Or(in.argument("path"), "."); filepath.IsAbs(pattern) {
			path = filepath.Dir(pattern[:strings.IndexAny(pattern+"*", "*?[{")])
		}
	}
	// A ".." after a link means one thing to the system and another to a tool
	// that tidies the path first.
	if path == "" || strings.HasPrefix(path, "~") || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(in.Dir, path)
	}
	return slices.ContainsFunc(folders, func(folder string) bool {
		return folder != "" && fspath.Within(fspath.Resolve(path), fspath.Resolve(folder))
	})
}
