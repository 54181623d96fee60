package hook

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
