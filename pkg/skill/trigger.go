package skill

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/pkg/schedule"
)

// Trigger is a schedule on which a skill's agent is woken to run it.
type Trigger struct {
	Cron string `json:"cron"`
}

// UnmarshalJSON reads {"cron": "0 7 * * *"}, or the expression alone.
func (t *Trigger) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &t.Cron) == nil {
		return nil
	}
	type object Trigger
	return json.Unmarshal(data, (*object)(t))
}

// readTriggers keeps the cron entries. The rest are other agents' keywords.
func (h *header) readTriggers(f field) error {
	if f.value == nil {
		if typed := strings.Join(f.raw, "\n"); strings.Contains(strings.ToLower(typed), "cron") || strings.Contains(typed, "* *") {
			return lineErrorf(f.line, `triggers is not a YAML list; write each entry on its own line as - cron: "0 7 * * *"`)
		}
		return nil
	}
	entries := f.value.Content
	if f.value.Kind != yaml.SequenceNode {
		entries = []*yaml.Node{f.value}
	}
	for i, entry := range entries {
		if err := h.readTrigger(entry, entries[i+1:]); err != nil {
			return err
		}
	}
	return nil
}

func (h *header) readTrigger(entry *yaml.Node, later []*yaml.Node) error {
	if entry.Kind == yaml.AliasNode {
		return lineErrorf(entry.Line, "an alias in triggers hides when the skill runs; write the entry out")
	}
	fields := fieldsOf(entry)
	if i := slices.IndexFunc(fields, func(f field) bool { return isDeclaration(f.key) }); i >= 0 {
		return misindentedError(fields[i].line, fields[i].key, keyTriggers)
	}
	cron, err := uniqueField(fields, "cron")
	if err != nil {
		return err
	}
	if cron.value == nil {
		n := findCron(entry)
		if strings.HasPrefix(scalar(entry), "cron:") {
			n = entry
		}
		if n != nil {
			return lineErrorf(n.Line, "this entry of triggers would never fire; write it as - cron: %s", quote(cronText(n)))
		}
		return nil
	}
	expr, err := cron.text()
	if err != nil {
		return err
	}
	if entry.Style == yaml.FlowStyle && cron.value.Style == 0 && cutAtComma(fields, later) {
		return lineErrorf(cron.line, "a comma may cut this cron short; put the whole expression in quotes")
	}
	for _, f := range fields {
		if isOneOf(f.key, "timezone", "tz", "enabled") {
			h.note(f.line, "%s has no effect on a trigger: each one fires, in the server's time zone", f.key)
		}
	}
	if len(h.Triggers) == MaxTriggers {
		return lineErrorf(cron.line, `a skill may have %d triggers; join some, as in cron: "0 7,12,18 * * *"`, MaxTriggers)
	}
	if _, err := schedule.Parse(expr); err != nil {
		return lineErrorf(cron.line, "%v", err)
	}
	h.Triggers = append(h.Triggers, Trigger{expr})
	return nil
}

// cutAtComma reports whether the rest of "1,3" follows a cron in brackets, as a
// key with no value or as the next entry.
func cutAtComma(fields []field, later []*yaml.Node) bool {
	return len(later) > 0 && later[0].Kind == yaml.ScalarNode && later[0].Line == fields[0].line ||
		slices.ContainsFunc(fields, func(f field) bool { return f.key != "cron" && f.value.Tag == "!!null" })
}

func containsCron(n *yaml.Node) bool { return findCron(n) != nil }

// findCron returns the first text at or under n that is a schedule.
func findCron(n *yaml.Node) *yaml.Node {
	if n == nil {
		return nil
	}
	if text := cronText(n); strings.HasPrefix(text, "@") || len(strings.Fields(text)) >= 5 {
		if _, err := schedule.Parse(text); err == nil {
			return n
		}
	}
	for _, child := range n.Content {
		if found := findCron(child); found != nil {
			return found
		}
	}
	return nil
}

// cronText also sees through `cron:"…"`, which YAML reads as one piece of text.
func cronText(n *yaml.Node) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimLeft(scalar(n), "- "), "cron"), `:= "'`)
}
