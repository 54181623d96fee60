package skill

import (
	"slices"
	"strings"
)

// checkUnknown refuses a misspelling of a known key. Correcting it would be
// unsafe: Triggerfish would ignore the key, and reads an absent list as
// "anything".
func (h *header) checkUnknown(f field) error {
	typed := strings.ReplaceAll(fold(f.key), "-", "_")
	meant := ""
	for _, key := range securityKeys {
		if isTypoOf(strings.TrimPrefix(typed, "metadata_triggerfish_"), key) {
			meant = key
		}
	}
	switch {
	case typed == "ceiling" || typed == "classification" || typed == "classification_level":
		if text, _ := f.text(); slices.Contains(levelNames, strings.ToUpper(text)) && !h.keys[keyCeiling] {
			meant = keyCeiling
		}
	case isTypoOf(typed, keyTriggers) && containsCron(f.value):
		meant = keyTriggers
	case typed == "triggerfish" || typed == "metadata_triggerfish":
		if slices.ContainsFunc(fieldsOf(f.value), func(f field) bool { return isDeclaration(f.key) }) {
			return lineErrorf(f.line, "%s has no effect here; move its fields to the top level", f.key)
		}
	case typed == "cron" && h.keys[keyTriggers]:
		return lineErrorf(f.line, `cron is outside triggers; indent it as an entry: - cron: "0 7 * * *"`)
	case (typed == "cron" || typed == "schedule") && containsCron(f.value):
		h.note(f.line, `%s schedules nothing; list it under triggers as - cron: "…"`, f.key)
	case strings.Contains(f.key, " "):
		h.note(f.line, "%s is read as a field, and ignored; indent it if it continues the line above", quote(f.key))
	}
	if meant != "" {
		return lineErrorf(f.line, "%s is not a field; did you mean %s?", quote(f.key), meant)
	}
	return nil
}
