package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/skillbus/skillbus/pkg/skill"
)

// input is what Claude Code sends. A subagent's tools come with the session of
// the agent that started it.
type input struct {
	ToolCall
	Event     string `json:"hook_event_name"`
	Session   string `json:"session_id"`
	Dir       string `json:"cwd"`
	Expansion string `json:"expansion_type"`
	Command   string `json:"command_name"`
	Agent     string `json:"agent_type"`
	Tasks     []task `json:"background_tasks"`
}

type task struct {
	Type string `json:"type"`
}

func parseInput(event []byte) (in input, err error) {
	if err = json.Unmarshal(bytes.TrimPrefix(event, []byte("\uFEFF")), &in); err == nil && in.Event == "" {
		err = errors.New("it has no hook_event_name")
	}
	if err != nil {
		return in, fmt.Errorf("standard input is not the JSON of a Claude Code hook event: %w", err)
	}
	return in, nil
}

// argument returns the first of a tool's named arguments that is text.
func (call ToolCall) argument(names ...string) (text string) {
	for _, name := range names {
		if json.Unmarshal(call.Arguments[name], &text) == nil && text != "" {
			break
		}
	}
	return text
}

// hasRunningAgents reports whether a background task may still call tools. Only
// shells and monitors are known not to.
func (in input) hasRunningAgents() bool {
	return slices.ContainsFunc(in.Tasks, func(t task) bool { return t.Type != "shell" && t.Type != "monitor" })
}

type output struct {
	Decision string     `json:"decision,omitempty"`
	Reason   string     `json:"reason,omitempty"`
	Tool     permission `json:"hookSpecificOutput,omitzero"`
}

type permission struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

func (d denial) output(event string) []byte {
	var out output
	switch reason := "skillbus: " + skill.EscapeLine(d.reason); {
	case d.reason == "":
		return nil
	case event != preToolUse:
		out = output{Decision: "block", Reason: reason}
	case d.final:
		out.Tool = permission{event, "deny", reason}
	default:
		out.Tool = permission{event, "ask", reason}
	}
	line, _ := json.Marshal(out) // Strings always marshal.
	return append(line, '\n')
}

// Event is a Claude Code hook event to register for. An empty Matcher is left
// out of the settings, and matches every occurrence.
type Event struct{ Name, Matcher string }

// The events that the hook answers.
const (
	sessionStart    = "SessionStart"
	preToolUse      = "PreToolUse"
	promptExpansion = "UserPromptExpansion"
	stop            = "Stop"
	sessionEnd      = "SessionEnd"
)

// ClaudeEvents lists where Claude Code must run "skillbus hook claude".
var ClaudeEvents = []Event{{sessionStart, ""}, {preToolUse, "*"}, {promptExpansion, ""}, {stop, ""}, {sessionEnd, ""}}
