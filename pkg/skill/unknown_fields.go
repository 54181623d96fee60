package skill

import (
	"slices"
	"strings"
)

// checkUnknown refuses a key that was meant as one of ours. Taking it as meant
// would be no safer: Triggerfish would not, and it reads an absent list as
// "anything".
func (h *header) checkUnknown(f field) error {
	typed := strings.ReplaceAll(fold(f.key), "-", "_")
	meant := ""
	for _, key := range securityKeys {
		if resembles(strings.TrimPrefix(typed, "metadata_triggerfish_"), key) {
			meant = key
		}
	}
	switch {
	case typed == "ceiling" || typed == "classification" || typed == "classification_level":
		if text, _ := f.text(); slices.Contains(levelNames, strings.ToUpper(text)) && !h.keys[keyCeiling] {
			meant = keyCeiling
		}
	case resembles(typed, keyTriggers) && holdsCron(f.value):
		meant = keyTriggers
	case typed == "triggerfish" || typed == "metadata_triggerfish":
		if slices.ContainsFunc(fieldsOf(f.value), func(f field) bool { return isDeclaration(f.key) }) {
			return lineFault(f.line, "%s has no effect here; move its fields to the top level", f.key)
		}
	case typed == "cron" && h.keys[keyTriggers]:
		return lineFault(f.line, `cron is outside triggers; indent it as an entry: - cron: "0 7 * * *"`)
	case (typed == "cron" || typed == "schedule") && holdsCron(f.value):
		h.note(f.line, `%s schedules nothing; list it under triggers as - cron: "…"`, f.key)
	case strings.Contains(f.key, " "):
		h.note(f.line, "%s is read as a field, and ignored; indent it if it continues the line above", quote(f.key))
	}
	if meant != "" {
		return lineFault(f.line, "%s is not a field; did you mean %s?", quote(f.key), meant)
	}
	return nil
}
