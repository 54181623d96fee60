package policy

import (
	"slices"
	"strings"
)

// A group is one ability under every agent's name for it.
type group struct {
	name string
	// includes lists the groups that come with declaring this one by name.
	includes []string
	tools    []string
	// helpers come with the group, but to declare one gives nothing more.
	helpers []string
}

// groups has a line of tools for each of Claude Code, Triggerfish, Codex and
// Gemini CLI that has a name of its own, in lowercase.
var groups = []group{
	{name: "exec", includes: []string{"read_file", "write_file"}, tools: []string{
		"bash", "powershell", "monitor",
		"run_command",
		"shell", "shell_command", "local_shell", "exec_command", "write_stdin",
		"run_shell_command",
	}, helpers: []string{"taskstop", "taskoutput", "bashoutput", "killshell"}},
	{name: "agent", tools: []string{"task"}, helpers: []string{"taskstop", "taskoutput"}},
	{name: "read_file", tools: []string{
		"read", "glob", "grep", "ls", "lsp", "notebookread",
		"list_directory", "search_files",
		"list_dir", "grep_files", "view_image",
		"read_many_files", "grep_search", "search_file_content",
	}},
	{name: "write_file", tools: []string{
		"write", "edit", "multiedit", "notebookedit",
		"edit_file",
		"apply_patch",
		"replace",
	}},
	{name: "web_fetch", tools: []string{"webfetch"}},
	{name: "web_search", tools: []string{"websearch", "google_web_search"}},
	{name: "web", includes: []string{"web_fetch", "web_search"}},
	{name: "exec_file", includes: []string{"read_file", "write_file"}},
	{name: browser, includes: []string{"web_fetch"}},
}

// A browser's tools are many, and are known by how their names start.
const browser = "browser"

var browserPrefixes = []string{
	"browser_", "mcp__playwright__", "mcp__puppeteer__", "mcp__chrome-devtools__", "mcp__claude-in-chrome__",
}

// Group returns the group that an agent's tool belongs to: exec, agent,
// browser, web_fetch, web_search, read_file or write_file. A group's name gives
// itself, and any other tool gives "".
func Group(tool string) string {
	tool, _ = splitTool(tool)
	for _, g := range groups {
		if tool == g.name || slices.Contains(g.tools, tool) || slices.Contains(g.helpers, tool) {
			return g.name
		}
	}
	if slices.ContainsFunc(browserPrefixes, func(prefix string) bool { return strings.HasPrefix(tool, prefix) }) {
		return browser
	}
	return ""
}

// CoversTool reports whether the declared tools allow tool, in any case.
//
// A group covers its tools. exec also covers files, as it does in Triggerfish,
// and browser also covers web_fetch. One agent's tool covers the rest of its
// group, so that a skill works in every agent, but one action of a browser does
// not cover another. "mcp__server" and "mcp__server__*" cover that server's
// tools.
//
// A narrowed tool does not cover the whole of it. "Bash(git log:*)" covers a
// command that is made of such calls alone, as in "Bash(git log -3)". Any other
// covers the same specifier, such as "WebFetch(domain:example.com)".
func CoversTool(declared []string, tool string) bool {
	name, specifier := splitTool(tool)
	var patterns []string
	for _, d := range declared {
		declaredName, pattern := splitTool(d)
		switch {
		case name == "":
		case !strings.Contains(d, "("):
			if covers(declaredName, name) {
				return true
			}
		case pattern != "" && (declaredName == name || isAgent(declaredName) && isAgent(name)):
			patterns = append(patterns, pattern)
		}
	}
	return slices.Contains(patterns, specifier) || name == "bash" && coversCommand(patterns, specifier)
}

// isAgent knows both of Claude Code's names for the tool that starts a subagent.
func isAgent(name string) bool { return name == "agent" || name == "task" }

func covers(declared, tool string) bool {
	if declared == tool {
		return true
	}
	if server, ok := strings.CutPrefix(strings.TrimSuffix(declared, "__*"), "mcp__"); ok && !strings.Contains(server, "__") {
		return strings.HasPrefix(tool, "mcp__"+server+"__") || tool == browser && Group("mcp__"+server+"__") == browser
	}
	wanted := Group(tool)
	if wanted == "" {
		return false
	}
	for _, g := range groups {
		if declared == g.name || slices.Contains(g.tools, declared) {
			included := declared == g.name && slices.Contains(g.includes, wanted)
			return wanted == g.name || included || slices.Contains(g.helpers, tool)
		}
	}
	return tool == browser && Group(declared) == browser
}

// splitTool splits "Bash(git status)" into its name, in lowercase, and its specifier.
func splitTool(tool string) (name, specifier string) {
	name, specifier, _ = strings.Cut(strings.TrimSpace(tool), "(")
	return strings.ToLower(strings.TrimSpace(name)), strings.TrimSuffix(specifier, ")")
}
