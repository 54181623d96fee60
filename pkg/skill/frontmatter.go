package skill

import (
	"errors"
	"io"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// field is one key of the frontmatter, with its value.
type field struct {
	key       string
	line      int        // of the key, in the file
	value     *yaml.Node // its lines are the file's; nil if it is not YAML even after repair
	raw       []string   // the lines as typed, from after the colon; nil if they are not known
	nonStrict bool       // strict YAML rejects it as typed
}

// readFields reads valid YAML as YAML, and anything else field by field.
func readFields(lines []string, first int) ([]field, error) {
	root := parseMapping(lines, first)
	if root == nil {
		return readFieldsLeniently(lines, first)
	}
	fields := fieldsOf(root)
	end := len(lines)
	for i := len(fields) - 1; i >= 0; i-- {
		f := &fields[i]
		if f.key == "<<" || root.Content[2*i].Kind != yaml.ScalarNode {
			return nil, lineErrorf(f.line, "a merge or an alias as a key hides what the skill declares; write each field out")
		}
		if start := f.line - first; root.Style != yaml.FlowStyle && start < end {
			if _, rest, ok := strings.Cut(lines[start], ":"); ok {
				f.raw = append([]string{rest}, lines[start+1:end]...)
			}
			end = start
		}
	}
	return fields, nil
}

// parseMapping returns nil unless lines are exactly one YAML mapping. It stops
// at nodes: decoding them is quadratic in keys, and expands aliases.
func parseMapping(lines []string, first int) *yaml.Node {
	if slices.ContainsFunc(lines, hasMisplacedNBSP) {
		return nil
	}
	var doc, second yaml.Node
	in := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n") + "\n"))
	if in.Decode(&doc) != nil || !errors.Is(in.Decode(&second), io.EOF) ||
		len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode {
		return nil
	}
	aliases := 0
	visit(&doc, func(n *yaml.Node) {
		n.Line += first - 1
		if n.Kind == yaml.AliasNode {
			aliases++
		}
	})
	if aliases > maxAliases {
		return nil
	}
	return doc.Content[0]
}

// maxAliases bounds how often one long value can be read again.
const maxAliases = 20

// visit calls f on n and every node under it. It follows no alias.
func visit(n *yaml.Node, f func(*yaml.Node)) {
	f(n)
	for _, child := range n.Content {
		visit(child, f)
	}
}

// fieldsOf lists a mapping's fields, duplicates too. It follows a value's alias
// one step and nothing here recurses through one, so a loop of them is harmless.
func fieldsOf(mapping *yaml.Node) []field {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	fields := make([]field, len(mapping.Content)/2)
	for i := range fields {
		key, value := mapping.Content[2*i], mapping.Content[2*i+1]
		if value.Alias != nil {
			value = value.Alias
		}
		fields[i] = field{key: strings.TrimSpace(key.Value), line: key.Line, value: value}
	}
	return fields
}

// uniqueField returns the one field with that key, or the zero field.
func uniqueField(fields []field, key string) (found field, err error) {
	for _, f := range fields {
		if f.key != key {
			continue
		}
		if found.key != "" {
			return field{}, lineErrorf(f.line, "duplicate %s: it is also set on line %d; keep one", key, found.line)
		}
		found = f
	}
	return found, nil
}
