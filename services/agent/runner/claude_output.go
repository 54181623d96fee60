package runner

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/skillbus/skillbus/events"
)

// maxEventSize bounds the memory for one line. Only a tool's result gets that long.
const maxEventSize = 8 << 20

// claudeOutput reads Claude Code's stream of JSON lines. It passes on what print
// mode would have printed, and notes the tools that were refused.
type claudeOutput struct {
	to      io.Writer
	refused []string
	line    []byte
}

func (o *claudeOutput) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if len(o.line) <= maxEventSize {
			o.line = append(o.line, part...)
		}
		if bytes.HasSuffix(part, []byte("\n")) {
			o.endLine()
		}
	}
	return len(p), nil
}

func (o *claudeOutput) endLine() {
	line := o.line
	o.line = o.line[:0]
	var event struct {
		Type, Result string
		Errors       []string
		Denials      []struct {
			Tool string `json:"tool_name"`
		} `json:"permission_denials"`
	}
	_ = json.Unmarshal(line, &event) // Other events have other shapes, and only their type counts.
	if event.Type == "" && len(line) <= maxEventSize {
		_, _ = o.to.Write(line)
	}
	if event.Type != "result" {
		return
	}
	for _, text := range append(event.Errors, event.Result) {
		if text != "" {
			fmt.Fprintln(o.to, text)
		}
	}
	for _, denial := range event.Denials {
		if len(o.refused) < events.MaxReach && !slices.Contains(o.refused, denial.Tool) {
			o.refused = append(o.refused, denial.Tool)
		}
	}
}
