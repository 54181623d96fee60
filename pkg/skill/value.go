package skill

import (
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"
)

// text returns a field's single value as it is written: 1.10 is not 1.1.
func (f field) text() (string, error) {
	if f.value == nil || f.value.Kind != yaml.ScalarNode {
		return "", lineErrorf(f.line, "%s must be one value on one line; check its quotes, and the indentation of the next line", f.key)
	}
	return scalar(f.value), nil
}

func scalar(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode || n.Tag == "!!null" {
		return ""
	}
	text := strings.TrimSpace(n.Value)
	if n.Style == 0 {
		return trimCurlyQuotes(text)
	}
	return text
}

// trimCurlyQuotes drops the quotes that a word processor has curled.
func trimCurlyQuotes(s string) string {
	for _, pair := range [][2]string{{"“", "”"}, {"‘", "’"}, {"”", "”"}, {"„", "“"}} {
		inner, opened := strings.CutPrefix(s, pair[0])
		inner, closed := strings.CutSuffix(inner, pair[1])
		if opened && closed && !strings.Contains(inner, pair[0]) {
			return strings.TrimSpace(inner)
		}
	}
	return s
}

// prose returns a field that holds sentences. Unless they are properly quoted,
// the colons, hashes and brackets in them are the author's, not YAML's.
func (f field) prose() (string, error) {
	const quoted = yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle
	v := f.value
	if v != nil && (f.raw == nil || v.Style&quoted != 0 || v.Anchor != "" || v.Tag == "!!null" && v.Value != "") {
		return f.text()
	}
	if v != nil && v.Kind == yaml.SequenceNode && v.Style != yaml.FlowStyle {
		return "", lineErrorf(f.line, "%s is a list; write it as sentences", f.key)
	}
	var b strings.Builder
	gap := ""
	for _, line := range f.raw {
		if strings.HasPrefix(line, "#") && b.Len() > 0 { // a comment at the margin
			continue
		}
		if line = cutComment(strings.TrimSpace(line)); line == "" {
			gap = "\n"
			continue
		}
		b.WriteString(gap)
		b.WriteString(line)
		gap = " "
		if f.value == nil && strings.HasPrefix(f.raw[0], "|") {
			gap = "\n"
		}
	}
	text := strings.TrimSpace(b.String())
	if v != nil || text == "" {
		return trimCurlyQuotes(text), nil
	}
	switch mark := text[:1]; mark {
	case ">", "|":
		return strings.TrimSpace(strings.TrimLeft(text[1:], "+-")), nil
	case `"`, "'":
		inner, closed := strings.CutSuffix(text[1:], mark)
		before, _, found := strings.Cut(text[1:], mark)
		if !found {
			return "", lineErrorf(f.line, "the quote that opens %s is never closed; add %s at its end", f.key, mark)
		}
		// `"a" or "b"` quotes two words; `"say "a" now"` is quoted as a whole.
		if closed && (mark == "'" || strings.HasSuffix(strings.TrimSuffix(before, `\`), " ") || !strings.Contains(inner, mark)) {
			return strings.NewReplacer(`\"`, `"`, "''", "'").Replace(inner), nil
		}
	}
	return trimCurlyQuotes(text), nil
}

// cutComment drops a comment that is set apart from the prose before it. The
// hashes in "posts in #standup" and "the # of tickets" stay.
func cutComment(line string) string {
	if line == "#" || strings.HasPrefix(line, "# ") {
		return ""
	}
	for _, start := range []string{"  # ", "\t# ", ". # "} {
		if at := strings.Index(line, start); at >= 0 {
			line = strings.TrimSpace(line[:at+1])
		}
	}
	return line
}

// item is one entry of a list.
type item struct {
	text string
	line int
}

// items returns the entries of a YAML list, or of text with commas between them.
func (f field) items() ([]item, error) {
	if f.value == nil || f.value.Kind == yaml.MappingNode || f.value.Tag == "!!bool" {
		return nil, lineErrorf(f.line, "%s is not a list; write it as %s: [first, second]", f.key, f.key)
	}
	nodes := f.value.Content
	if f.value.Kind == yaml.ScalarNode {
		if strings.EqualFold(f.value.Value, "none") {
			return nil, nil
		}
		nodes = []*yaml.Node{f.value}
	}
	var items []item
	for _, n := range nodes {
		if n.Kind != yaml.ScalarNode {
			return nil, lineErrorf(n.Line, "each entry of %s must be a plain name; write it as %s: [first, second]", f.key, f.key)
		}
		for _, text := range splitOutsideBrackets(scalar(n), func(r rune) bool { return r == ',' || r == ';' || r == '\n' }) {
			if text = trimCurlyQuotes(strings.Trim(text, " \t\"'`")); text != "" {
				items = append(items, item{text, n.Line})
			}
		}
	}
	return items, nil
}

// names is items for entries that have no spaces of their own, so that
// "exec browser" is two. It cleans each one, and drops repeats.
func (f field) names(clean func(string) (string, error)) ([]string, error) {
	items, err := f.items()
	names, seen := []string{}, map[string]bool{}
	for _, it := range items {
		for _, word := range splitOutsideBrackets(it.text, unicode.IsSpace) {
			if word == "-" { // a ragged or unindented list folds into one value
				continue
			}
			name, err := clean(word)
			if err != nil {
				return nil, lineErrorf(it.line, "%s: %v", f.key, err)
			}
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names, err
}

// splitOutsideBrackets keeps "Bash(git add, git log)" in one piece.
func splitOutsideBrackets(s string, separator func(rune) bool) []string {
	var parts []string
	depth, start := 0, 0
	for i, r := range s + "\x00" {
		switch {
		case i == len(s) || depth <= 0 && separator(r):
			if i > start {
				parts = append(parts, s[start:i])
			}
			start = i + len(string(r))
		case r == '(':
			depth++
		case r == ')':
			depth--
		}
	}
	return parts
}
