package skill

import (
	"fmt"
	"slices"
	"strings"
)

// Manifest is what a skill declares in its frontmatter. From [Parse], Tools,
// Domains and Triggers are never nil; an empty list means none.
type Manifest struct {
	Name        string    `json:"name"` // folded, as by FoldName
	Description string    `json:"description"`
	Ceiling     Level     `json:"classification_ceiling"`
	Tools       []string  `json:"requires_tools"`
	Domains     []string  `json:"network_domains"`
	Triggers    []Trigger `json:"triggers"`
	Version     string    `json:"version,omitempty"`
	Category    string    `json:"category,omitempty"`
	Tags        []string  `json:"tags,omitempty"`
}

const (
	keyName        = "name"
	keyDescription = "description"
	keyCeiling     = "classification_ceiling"
	keyTools       = "requires_tools"
	keyDomains     = "network_domains"
	keyTriggers    = "triggers"
	keyVersion     = "version"
	keyCategory    = "category"
	keyTags        = "tags"
)

// Parse reads the frontmatter of a SKILL.md. It takes YAML as people type it
// wherever the meaning is plain, and returns an [*Error] wherever it is not. It
// loads names that [Bundle.Submittable] refuses, so that they can be shown.
func Parse(skillMD []byte) (Manifest, error) {
	h, err := parseHeader(skillMD)
	if err != nil {
		return Manifest{}, err
	}
	return h.Manifest, nil
}

// header is a manifest, with what is known of how it was written.
type header struct {
	Manifest
	document
	rawName string
	fields  []field
	keys    map[string]bool // of all the fields
	lines   map[string]int  // where each field of the manifest was set
	notes   []Message       // what loads here but deserves the author's attention
}

func parseHeader(skillMD []byte) (*header, error) {
	d, lines, err := readDocument(skillMD)
	if err != nil {
		return nil, err
	}
	h := &header{
		Manifest: Manifest{Tools: []string{}, Domains: []string{}, Triggers: []Trigger{}},
		document: d,
		keys:     map[string]bool{},
		lines:    map[string]int{},
	}
	if h.fields, err = readFields(lines, d.fenceLine+1); err != nil {
		return nil, err
	}
	for _, f := range h.fields {
		h.keys[f.key] = true
	}
	for _, f := range h.fields {
		if err := h.read(f); err != nil {
			return nil, err
		}
	}
	if err := h.readMetadata(); err != nil {
		return nil, err
	}
	switch {
	case h.rawName == "":
		return nil, h.missing(keyName, d.fenceLine, "name: my-skill")
	case h.Name == "":
		_, err := FoldName(h.rawName)
		return nil, lineErrorf(h.lines[keyName], "%v", err)
	case h.Description == "":
		return nil, h.missing(keyDescription, d.fenceLine, "description: What it does. Use when …")
	}
	return h, nil
}

func (h *header) read(f field) (err error) {
	if f.nonStrict {
		h.note(f.line, "%s is not strict YAML, which some agents insist on; put its value in quotes and indent with spaces", quote(f.key))
	}
	key := f.key
	if lower := strings.ToLower(key); (lower == keyName || lower == keyDescription) && !h.keys[lower] {
		h.note(f.line, "agents look for %s in lower case; rename %s", lower, key)
		key = lower
	}
	switch key {
	case keyName:
		h.rawName, err = f.text()
		h.Name = fold(h.rawName)
	case keyDescription:
		h.Description, err = f.prose()
		if v := f.value; err == nil && v != nil && !slices.Equal(strings.Fields(v.Value), strings.Fields(h.Description)) {
			h.note(f.line, "strict YAML, which some agents insist on, reads this description differently; put it in straight quotes")
		}
	case keyCeiling, keyTools, keyDomains:
		err = h.setSecurityField(f)
	case keyTriggers:
		err = h.readTriggers(f)
	// Other agents give the next three other shapes, and they are only for display.
	case keyVersion:
		h.Version, _ = f.text()
	case keyCategory:
		h.Category, _ = f.text()
	case keyTags:
		tags, _ := f.items()
		for _, tag := range tags {
			h.Tags = append(h.Tags, tag.text)
		}
	default:
		return h.checkUnknown(f)
	}
	if earlier, twice := h.lines[key]; twice {
		return lineErrorf(f.line, "duplicate %s: it is also set on line %d; keep one", key, earlier)
	}
	h.lines[key] = f.line
	return err
}

func (h *header) missing(key string, fenceLine int, example string) error {
	if line, ok := h.lines[key]; ok {
		return lineErrorf(line, "%s is empty; write %q", key, example)
	}
	for _, f := range h.fields {
		if key == keyDescription && isTypoOf(strings.ToLower(f.key), key) {
			return lineErrorf(f.line, "%s is missing; did you mean it by %s?", key, quote(f.key))
		}
	}
	return lineErrorf(fenceLine, "%s is missing from the frontmatter; add an unindented line %q", key, example)
}

func (h *header) note(line int, format string, args ...any) {
	h.notes = append(h.notes, Message{FileName, line, fmt.Sprintf(format, args...)})
}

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
