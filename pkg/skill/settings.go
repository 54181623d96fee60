package skill

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// descriptiveKeys only describe a skill. An agent may act on any other, since the
// format grows.
var descriptiveKeys = []string{
	keyName, keyDescription, keyVersion, keyCategory, keyTags,
	"license", "author", "homepage", "repository", "compatibility", "keywords", "argument-hint", "when_to_use",
}

// Settings returns the fields of a SKILL.md's frontmatter that an agent may act on and
// that a [Manifest] does not hold, such as allowed-tools, hooks and model. The result is
// only good for comparing: the order of fields, quotes and comments leave no trace.
func Settings(skillMD []byte) []string {
	h, err := parseHeader(skillMD)
	if err != nil {
		return []string{split(Text(skillMD)).frontmatter}
	}
	var settings []string
	for _, f := range h.fields {
		fields := []field{f}
		if f.key == "metadata" && f.value != nil && f.value.Kind == yaml.MappingNode {
			// Plain values there are notes. Agents keep their settings in nested ones.
			fields = slices.DeleteFunc(fieldsOf(f.value), func(f field) bool { return f.value.Kind == yaml.ScalarNode })
		} else if isDeclaration(f.key) || slices.Contains(descriptiveKeys, strings.ToLower(f.key)) {
			continue
		}
		for _, each := range fields {
			value, ok := each.canonical()
			if !ok {
				return []string{h.frontmatter}
			}
			settings = append(settings, f.key+" "+each.key+value)
		}
	}
	slices.Sort(settings)
	return settings
}

// canonical spells out a field's value, unless part of it stands elsewhere.
func (f field) canonical() (value string, ok bool) {
	if f.value == nil {
		return fmt.Sprintf(" %q", f.raw), true
	}
	var text strings.Builder
	ok = true
	visit(f.value, func(n *yaml.Node) {
		ok = ok && n.Kind != yaml.AliasNode
		fmt.Fprintf(&text, " %s %d %q", n.Tag, len(n.Content), n.Value)
	})
	return text.String(), ok
}
