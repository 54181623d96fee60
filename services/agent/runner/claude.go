package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/agent/hook"
)

// claudeCredentials are the variables from which Claude Code takes an API key, a
// gateway's token or a subscription's token. Its own sign-in stays outside a sandbox.
var claudeCredentials = []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}

// IsClaudeCredential reports whether a secret of this name signs Claude Code in.
func IsClaudeCredential(name string) bool { return slices.Contains(claudeCredentials, name) }

const claudeSignIn = "with a subscription, run claude setup-token and give its token to skillbus secret set CLAUDE_CODE_OAUTH_TOKEN; " +
	"with an API key, run skillbus secret set ANTHROPIC_API_KEY"

// claudeTools are those that print mode refuses unless they are allowed.
var claudeTools = []string{
	"Bash", "PowerShell", "Monitor", "TaskStop", "Read", "Glob", "Grep", "Write", "Edit", "NotebookEdit",
	"WebFetch", "WebSearch", "Agent", "Skill", "Workflow",
}

// claudeRule matches a tool that is already written as a permission rule. A
// bracket inside would let one entry be read as several.
var claudeRule = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(mcp__[\w.-]+(__\*)?|[A-Z]\w*(\([^()]+\))?)$`) })

func isClaude(program string) bool {
	name := filepath.Base(program)
	return name == "claude" || name == "claude.exe" || name == "claude.cmd"
}

// runClaude is start for Claude Code, which needs no --allow flag. It is allowed the
// granted tools, and what it was refused is read from its output.
func (j *job) runClaude(ctx context.Context) error {
	signedIn := false
	for _, name := range claudeCredentials {
		signedIn = j.passVariable(name) != "" || signedIn
	}
	if !j.Access.NoSandbox {
		if err := j.isolateClaude(); err != nil {
			return err
		}
	}
	if tools := j.allowedTools(); len(tools) > 0 {
		j.addArgs(append([]string{"--allowedTools"}, tools...)...)
	}
	printed := &claudeOutput{to: j.printed}
	if j.hasFlag("--output-format") {
		j.command.Stdout, printed.to = io.MultiWriter(j.printed, printed), io.Discard
	} else {
		j.command.Stdout = printed
		j.addArgs("--output-format", "stream-json", "--verbose")
	}
	err := j.start(ctx)
	printed.endLine()
	for _, call := range printed.denials {
		j.noteDenial(call)
	}
	if err != nil && !signedIn && !j.Access.NoSandbox {
		j.note("Claude Code's own sign-in does not reach a run. On the runner's machine: %s", claudeSignIn)
	}
	return err
}

func (j *job) allowedTools() []string {
	// Without a sandbox, an unconfined skill keeps the agent's own permissions.
	all := j.grant.Unconfined && !j.Access.NoSandbox
	tools := slices.DeleteFunc(slices.Clone(claudeTools), func(tool string) bool { return !all && !policy.CoversTool(j.grant.Tools, tool) })
	for _, tool := range j.grant.Tools {
		if claudeRule().MatchString(tool) && !slices.Contains(tools, tool) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// isolateClaude gives Claude Code its model, the hook and the granted MCP servers,
// and has it load nothing else. Its configuration folder is in the run's empty home.
func (j *job) isolateClaude() error {
	for _, name := range []string{
		"ANTHROPIC_MODEL", "ANTHROPIC_CUSTOM_HEADERS",
		"ANTHROPIC_DEFAULT_OPUS_MODEL", "ANTHROPIC_DEFAULT_SONNET_MODEL", "ANTHROPIC_DEFAULT_HAIKU_MODEL",
	} {
		j.passVariable(name)
	}
	model, err := url.Parse(cmp.Or(j.passVariable("ANTHROPIC_BASE_URL"), "https://api.anthropic.com"))
	if err != nil {
		return fmt.Errorf("ANTHROPIC_BASE_URL is not a URL: %w", errors.Unwrap(err))
	}
	j.command.Proxy.Hosts = append(j.command.Proxy.Hosts, model.Host)
	j.command.Env = append(j.command.Env,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		// Both would put text from the working folder into the prompt.
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS=1")

	settings, err := j.claudeSettings()
	if err != nil {
		return err
	}
	servers, err := j.mcpServers()
	if err != nil {
		return err
	}
	if !j.hasFlag("--permission-mode") && !j.hasFlag("--dangerously-skip-permissions") {
		j.addArgs("--permission-mode", "dontAsk")
	}
	j.addArgs("--setting-sources=", "--strict-mcp-config")
	return errors.Join(addJSONFile(j, "--settings", settings), addJSONFile(j, "--mcp-config", mcpConfig{servers}))
}

// claudeSettings are those that the command names with --settings, with our hook
// in the place of any others.
func (j *job) claudeSettings() (map[string]json.RawMessage, error) {
	settings := map[string]json.RawMessage{}
	if given := j.takeFlag("--settings"); given != "" {
		var theirs map[string]json.RawMessage
		text, err := os.ReadFile(given)
		if strings.HasPrefix(given, "{") {
			text, err = []byte(given), nil
		}
		if err == nil {
			err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &theirs)
		}
		if err != nil {
			return nil, fmt.Errorf("the command's --settings cannot be read: %w", err)
		}
		maps.Copy(settings, theirs)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	self, _ = syntax.Quote(self, syntax.LangBash) // Only a NUL fails, and no path has one.
	command, _ := json.Marshal(self + " hook claude")
	hooks := map[string]json.RawMessage{}
	for _, event := range hook.ClaudeEvents {
		hooks[event.Name] = fmt.Appendf(nil, `[{"matcher": %q, "hooks": [{"type": "command", "command": %s}]}]`, event.Matcher, command)
	}
	settings["hooks"], err = json.Marshal(hooks)
	// WebFetch would otherwise ask Anthropic's servers about each host.
	settings["disableAllHooks"], settings["skipWebFetchPreflight"] = []byte("false"), []byte("true")
	return settings, err
}

// addJSONFile adds a flag that names a file, which the command can read and not change.
func addJSONFile[Content any](j *job, flag string, content Content) error {
	text, err := json.Marshal(content)
	if err != nil {
		return err
	}
	path := filepath.Join(j.temp, strings.TrimPrefix(flag, "--")+".json")
	j.addArgs(flag, path)
	return os.WriteFile(path, text, 0o600)
}

func (j *job) addArgs(args ...string) { j.command.Args = append(j.command.Args, args...) }

func (j *job) hasFlag(flag string) bool {
	return slices.ContainsFunc(j.command.Args, func(arg string) bool { return arg == flag || strings.HasPrefix(arg, flag+"=") })
}

// takeFlag removes a flag from the command, and returns its value.
func (j *job) takeFlag(flag string) string {
	args := j.command.Args
	for i, arg := range args {
		if value, joined := strings.CutPrefix(arg, flag+"="); joined {
			j.command.Args = slices.Delete(args, i, i+1)
			return value
		}
		if arg == flag && i+1 < len(args) {
			value := args[i+1]
			j.command.Args = slices.Delete(args, i, i+2)
			return value
		}
	}
	return ""
}
