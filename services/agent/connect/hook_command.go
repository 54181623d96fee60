package connect

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/skillbus/skillbus/services/agent/hook"
)

const (
	hookArgs = " hook claude"
	// PowerShell would turn the status 2, which blocks a call, into 1, which does not.
	powerShellExit = "; exit $LASTEXITCODE"
	powerShell     = "powershell"
)

// HookHandler is a command in Claude Code's settings.
type HookHandler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Shell   string `json:"shell,omitempty"`
}

// Quote makes text one word for a POSIX shell.
func Quote(text string) string {
	quoted, _ := syntax.Quote(text, syntax.LangBash) // only a NUL fails, and no path has one
	return quoted
}

// quotePowerShell also doubles the typographic quotes, which end a string there.
func quotePowerShell(text string) string {
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}

// hookHandler names its shell on Windows, where Claude Code's own choice depends on
// whether Git Bash is installed.
func (s Setup) hookHandler() HookHandler {
	var command strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if s.Windows {
			command.WriteString("$env:" + name + " = " + quotePowerShell(s.Env[name]) + "; ")
		} else {
			command.WriteString(name + "=" + Quote(s.Env[name]) + " ")
		}
	}
	if s.Windows {
		return HookHandler{"command", command.String() + "& " + quotePowerShell(s.Binary) + hookArgs + powerShellExit, powerShell}
	}
	return HookHandler{Type: "command", Command: command.String() + Quote(filepath.ToSlash(s.Binary)) + hookArgs}
}

// Args returns the program and arguments that run the handler.
func (h HookHandler) Args() []string {
	if h.Shell == powerShell {
		return []string{powerShell, "-NoProfile", "-NonInteractive", "-Command", h.Command}
	}
	return []string{"sh", "-c", h.Command}
}

// isHook also knows the hook of a binary that has since moved, and one with other variables.
func (s Setup) isHook(handler hujson.Value) bool {
	command := decode[HookHandler](handler).Command
	isOurs := strings.Contains(command, "skillbus") || strings.Contains(command, filepath.Base(s.Binary))
	return command == s.hookHandler().Command ||
		isOurs && strings.HasSuffix(strings.TrimSuffix(command, powerShellExit), hookArgs)
}

// InstalledHook returns the hook as Claude Code's settings have it for a connection,
// or says why Claude Code would not run it for every event.
func (s Setup) InstalledHook(c Connection) (HookHandler, error) {
	path := s.hooksFile()
	file, err := readSettings(path, nil)
	if err != nil {
		return HookHandler{}, fmt.Errorf("%s: %w", path, err)
	}
	var installed HookHandler
	for _, event := range hook.ClaudeEvents {
		handler, ok := s.handlerFor(file, event)
		if !ok || installed.Command != "" && handler != installed {
			return handler, fmt.Errorf("%s lacks the hook for %s", path, event.Name)
		}
		installed = handler
	}
	// Others may write a project's settings, and the caller is about to run this.
	if s.Project != "" && installed != s.hookHandler() && installed.Command != c.Hook {
		return installed, fmt.Errorf("the hook in %s is not the one that connect wrote", path)
	}
	return installed, nil
}

func (s Setup) handlerFor(file *settings, event hook.Event) (HookHandler, bool) {
	for _, group := range elements(member(member(&file.root, "hooks"), event.Name)) {
		matcher := decode[hookGroup](group).Matcher
		handlers := elements(member(&group, "hooks"))
		if i := slices.IndexFunc(handlers, s.isHook); i >= 0 && (matcher == "" || matcher == "*") {
			return decode[HookHandler](handlers[i]), true
		}
	}
	return HookHandler{}, false
}
