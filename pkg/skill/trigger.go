package skill

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/pkg/schedule"
)

// Trigger is a schedule on which a skill's agent is woken to run it.
type Trigger struct {
	Cron string `json:"cron"`
	// Timezone is the IANA zone of Cron. Empty means the server's.
	Timezone string `json:"timezone,omitempty"`
}

// String gives the expression, and then the zone if there is one.
func (t Trigger) String() string { return strings.TrimSpace(t.Cron + " " + t.Timezone) }

// UnmarshalJSON reads {"cron": "0 7 * * *"}, with "timezone" or "tz" if it has
// one, or the expression alone.
func (t *Trigger) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &t.Cron) == nil {
		return nil
	}
	var object struct{ Cron, Timezone, TZ string }
	err := json.Unmarshal(data, &object)
	*t = Trigger{Cron: object.Cron, Timezone: cmp.Or(object.Timezone, object.TZ)}
	return err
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
	if i := slices.IndexFunc(fields, func(f field) bool { return f.key == "enabled" }); i >= 0 {
		h.note(fields[i].line, "enabled has no effect on a trigger: each one fires")
	}
	if len(h.Triggers) == MaxTriggers {
		return lineErrorf(cron.line, `a skill may have %d triggers; join some, as in cron: "0 7,12,18 * * *"`, MaxTriggers)
	}
	if _, err := schedule.Parse(expr); err != nil {
		return lineErrorf(cron.line, "%v", err)
	}
	h.Triggers = append(h.Triggers, Trigger{Cron: expr, Timezone: h.readZone(expr, fields)})
	return nil
}

// readZone only notes a bad zone, since a stored version may have one and must
// still load. The server refuses it in a new draft.
func (h *header) readZone(expr string, fields []field) (zone string) {
	for _, f := range fields {
		if !isOneOf(f.key, "timezone", "tz") {
			continue
		}
		text, err := f.text()
		if err != nil || zone != "" {
			h.note(f.line, "this %s has no effect; give a trigger one zone, such as timezone: Europe/Stockholm", f.key)
			continue
		}
		zone = text
		if _, err := schedule.ParseIn(expr, zone); err != nil {
			h.note(f.line, "submit will refuse this skill: %v", err)
		}
	}
	return zone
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
