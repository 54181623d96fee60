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

// ParseWithSettings is [Parse], and also returns the fields that an agent may act on and
// that a [Manifest] does not hold, such as allowed-tools, hooks and model. Those are
// only good for comparing: the order of fields, quotes and comments leave no trace, and
// nor does the way in which allowed-tools is listed. With an error, they are the whole
// frontmatter.
func ParseWithSettings(skillMD []byte) (Manifest, []string, error) {
	h, err := parseHeader(skillMD)
	if err != nil {
		return Manifest{}, []string{split(Text(skillMD)).frontmatter}, err
	}
	return h.Manifest, h.settings(), nil
}

func (h *header) settings() []string {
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
	if tools, ok := f.allowedTools(); ok {
		return fmt.Sprintf(" %q", tools), true
	}
	var text strings.Builder
	ok = true
	visit(f.value, func(n *yaml.Node) {
		ok = ok && n.Kind != yaml.AliasNode
		fmt.Fprintf(&text, " %s %d %q", n.Tag, len(n.Content), n.Value)
	})
	return text.String(), ok
}

// plainTool is a tool that every agent's parser ends at the same place.
var plainTool = lazyRegexp(`^[\w.*-]+(\([^()]*\))?$`)

// allowedTools returns the sorted entries of allowed-tools, whether commas, spaces or
// a YAML list set them apart. ok is false for another field, or if any is not plain.
func (f field) allowedTools() (tools []string, ok bool) {
	if f.key != "allowed-tools" {
		return nil, false
	}
	nodes := []*yaml.Node{f.value}
	if f.value.Kind == yaml.SequenceNode {
		nodes = f.value.Content
	}
	for _, n := range nodes {
		if n.Kind != yaml.ScalarNode || n.Tag != "!!str" {
			return nil, false
		}
		tools = append(tools, splitOutsideBrackets(n.Value, func(r rune) bool { return r == ',' || r == ' ' })...)
	}
	slices.Sort(tools)
	return tools, !slices.ContainsFunc(tools, func(tool string) bool { return !plainTool().MatchString(tool) })
}
