package skill

import "slices"

// readMetadata reads the security fields where Triggerfish also keeps them,
// under metadata.triggerfish.
func (h *header) readMetadata() error {
	metadata, err := uniqueField(h.fields, "metadata")
	if err != nil {
		return err
	}
	entries := fieldsOf(metadata.value)
	nested, err := uniqueField(entries, "triggerfish")
	if err != nil {
		return err
	}
	for _, f := range fieldsOf(nested.value) {
		if err := h.readNested(f); err != nil {
			return err
		}
	}
	for _, f := range entries {
		if _, set := h.lines[f.key]; !set && slices.Contains(securityKeys, f.key) {
			return lineErrorf(f.line, "%s has no effect directly under metadata; move it to the top level", f.key)
		}
	}
	return nil
}

func (h *header) readNested(f field) error {
	switch {
	case f.key == "<<":
		return lineErrorf(f.line, "a merge hides what the skill declares; write each field out")
	case f.key == keyTriggers && containsCron(f.value):
		return lineErrorf(f.line, "triggers has no effect under metadata.triggerfish; move it to the top level")
	case !slices.Contains(securityKeys, f.key):
		return h.checkUnknown(f)
	}
	before := h.Manifest
	if err := h.setSecurityField(f); err != nil {
		return err
	}
	earlier, set := h.lines[f.key]
	if set && (before.Ceiling != h.Ceiling || !sameSet(before.Tools, h.Tools) || !sameSet(before.Domains, h.Domains)) {
		return lineErrorf(f.line, "%s under metadata.triggerfish disagrees with line %d; keep one", f.key, earlier)
	}
	if set {
		h.Manifest = before
	} else {
		h.lines[f.key] = f.line
	}
	return nil
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
