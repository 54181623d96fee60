package runner

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/services/agent/hook"
)

// maxEventSize bounds the memory for one line. Only a tool's result gets that long.
const maxEventSize = 8 << 20

// claudeOutput reads Claude Code's stream of JSON lines. It passes on what print
// mode would have printed, and notes the calls that were refused.
type claudeOutput struct {
	to      io.Writer
	denials []hook.ToolCall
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
		Denials      []hook.ToolCall `json:"permission_denials"`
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
	o.denials = append(o.denials, event.Denials...)
}

// noteDenial records what a refused call lacked. If its tool is granted, that is a host,
// which the hook has stopped before the proxy could.
func (j *job) noteDenial(call hook.ToolCall) {
	use := call.Use()
	var hosts []string
	for _, address := range use.Hosts {
		host, isName := policy.Target(address)
		if isName && !j.grant.Check(api.Use{Hosts: []string{address}}).Allowed {
			hosts = append(hosts, host)
		}
	}
	j.denied.BlockedHosts = addNames(j.denied.BlockedHosts, hosts...)
	if len(hosts) == 0 || !j.grant.Check(api.Use{Tools: use.Tools}).Allowed {
		j.denied.RefusedTools = addNames(j.denied.RefusedTools, call.Tool)
	}
}

// addNames adds those that list lacks, while a run's record has room.
func addNames(list []string, names ...string) []string {
	for _, name := range names {
		if len(list) < events.MaxReach && !slices.Contains(list, name) {
			list = append(list, name)
		}
	}
	return list
}
