package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/skillbus/skillbus/services/agent/connect"
)

// probeSkill is a name that no gate has.
const probeSkill = "skillbus-doctor/no-such-skill"

// checkHook runs the command that Claude Code would, as if for a scheduled run of a
// skill that does not exist. Only the server can tell the hook that.
func (m Machine) checkHook(ctx context.Context, c connect.Connection) error {
	again := "run skillbus connect claude"
	if c.Project != "" {
		again += " --project in " + c.Project
	}
	handler, err := m.setupOf(c).InstalledHook(c)
	if err != nil {
		return fmt.Errorf("%w; %s", err, again)
	}
	if file := m.disablesHooks(c); file != "" {
		return fmt.Errorf("%s sets disableAllHooks; take that out", file)
	}
	ctx, cancel := context.WithTimeout(ctx, 2*serverTimeout)
	defer cancel()
	args := handler.Args()
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "SKILLBUS_SKILL="+probeSkill, "SKILLBUS_RUN=")
	cmd.Stdin = strings.NewReader(`{"hook_event_name": "PreToolUse", "session_id": "skillbus-doctor", "tool_name": "Bash"}`)
	var stderr bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("its command failed, so Claude Code goes ahead unchecked: %w %.200s; %s", err,
			bytes.TrimSpace(stderr.Bytes()), again)
	}
	var answer struct {
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}
	if json.Unmarshal(out, &answer) != nil || answer.HookSpecificOutput.PermissionDecision != "deny" {
		return fmt.Errorf("it did not deny a skill that is not approved; %s", again)
	}
	if reason := answer.HookSpecificOutput.PermissionDecisionReason; !strings.Contains(reason, "there is no skill named") {
		_, cause, _ := strings.Cut(reason, "could not be checked: ")
		return fmt.Errorf("it runs, but cannot ask the server: %s", cause)
	}
	return nil
}

// claudeSettings is what doctor reads of Claude Code's settings.
type claudeSettings struct {
	DisableAllHooks *bool           `json:"disableAllHooks"`
	EnabledPlugins  map[string]bool `json:"enabledPlugins"`
}

// settingsFiles lists those of a session in a project, the strongest first.
func (m Machine) settingsFiles(project string) []string {
	return []string{
		filepath.Join(project, ".claude", "settings.local.json"),
		filepath.Join(project, ".claude", "settings.json"),
		filepath.Join(m.claudeHome(), "settings.json"),
	}
}

func (m Machine) disablesHooks(c connect.Connection) (file string) {
	project := c.Project
	if project == "" {
		project = m.Dir
	}
	for _, file := range m.settingsFiles(project) {
		if disabled := readJSON[claudeSettings](file).DisableAllHooks; disabled != nil && *disabled {
			return file
		} else if disabled != nil {
			break
		}
	}
	return ""
}

// readJSON gives what it can of a file that is missing or has another shape.
func readJSON[T claudeSettings | installedPlugins](path string) (value T) {
	_ = json.Unmarshal(bytes.TrimPrefix(readFile(path), []byte("\uFEFF")), &value)
	return value
}
