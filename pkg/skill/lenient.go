package skill

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"gopkg.in/yaml.v3"
)

// People write frontmatter that is not YAML, and agents load it. This file
// reads it one field at a time, so that a mistake in one cannot change another.

const blanks = " \t\u00a0\u3000"

var (
	// keyLine allows the space after the colon to be missing, but not in a URL.
	keyLine = lazyRegexp(`^["']?([\pL_][\pL\pN_. -]*?)["']?[ \t\x{a0}]*[:：]($|[^/].*)`)
	// itemLine splits a line into its indent, list marker, key and value.
	itemLine = lazyRegexp(`^( *)(?:([-*•–])[\s\x{a0}]+)?(?:([\w-]+):(?:[\s\x{a0}]+|$))?(.*)`)
	// flowItem finds the items in [a, b] and {k: v} that YAML takes for aliases or reserves.
	flowItem      = lazyRegexp(`([\[,]\s*|:\s+)([*@](?:[^,\]}"']|,[\d*])*)`)
	misplacedNBSP = lazyRegexp(`^ *(?:-|(?:- )?[\w-]+:)?\x{a0}`)
	aliasValue    = lazyRegexp(`^\*[\w-]+\s*$`)
	// strayField matches a field of ours that has lost its colon or gained an indent.
	strayField = lazyRegexp(`^\s*(?:- )?(classification_ceiling|requires_tools|network_domains|triggerfish\s*:|triggers\s*:\s*(?:$|\[)|cron\s*:)`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// hasMisplacedNBSP finds a no-break space, pasted from a web page, where YAML's
// structure needs a real one.
func hasMisplacedNBSP(line string) bool {
	return strings.Contains(line, "\u00a0") && misplacedNBSP().MatchString(line)
}

func readFieldsLeniently(lines []string, first int) ([]field, error) {
	fields, err := groupLines(lines, first)
	if err != nil {
		return nil, err
	}
	for i := range fields {
		f := &fields[i]
		own := append([]string{"key: " + f.raw[0]}, f.raw[1:]...)
		if f.value = parseValue(own, f.line); f.value == nil {
			f.nonStrict = true
			if aliasValue().MatchString(f.raw[0]) && (isDeclaration(f.key) || f.key == "metadata") {
				return nil, lineErrorf(f.line, "%s is an alias, which works only in strict YAML; write the value out", f.key)
			}
			// Prose needs no repair: it is read as typed.
			if !strings.EqualFold(f.key, keyDescription) {
				f.value = parseValue(repair(own), f.line)
			}
		}
		if f.value != nil {
			continue
		}
		for n, line := range f.raw[1:] {
			if m := strayField().FindStringSubmatch(line); m != nil && (f.key != keyTriggers || isDeclaration(m[1])) {
				return nil, misindentedError(f.line+1+n, strings.TrimRight(m[1], ":[ "), f.key)
			}
		}
	}
	return fields, nil
}

func misindentedError(line int, key, by string) error {
	return lineErrorf(line, "%s has become part of %s; check the indentation and the colon", key, quote(by))
}

func parseValue(lines []string, first int) *yaml.Node {
	if fields := fieldsOf(parseMapping(lines, first)); len(fields) == 1 {
		return fields[0].value
	}
	return nil
}

// groupLines gives each line to the last key that starts a line.
func groupLines(lines []string, first int) ([]field, error) {
	var fields []field
	var margin string
	afterBlank := false
	for i, line := range lines {
		bare := strings.TrimLeft(line, blanks)
		if len(fields) == 0 {
			margin = line[:len(line)-len(bare)]
		}
		line = strings.TrimPrefix(line, margin)
		atMargin := bare != "" && line == bare && bare[0] != '#'
		var key []string
		if atMargin {
			key = keyLine().FindStringSubmatch(line)
		}
		switch {
		case key != nil:
			rest := strings.TrimLeft(key[2], blanks)
			fields = append(fields, field{key: key[1], line: first + i, raw: []string{rest}, nonStrict: rest != "" && key[2][0] != ' '})
		case atMargin && (len(fields) == 0 || !continues(line, afterBlank)):
			return nil, lineErrorf(first+i, `the frontmatter line %s is not "key: value"; fix it, or add the closing --- above it`, quote(bare))
		case len(fields) > 0:
			last := &fields[len(fields)-1]
			last.raw = append(last.raw, line)
		}
		afterBlank = bare == ""
	}
	return fields, nil
}

// continues reports whether an unindented line with no key can belong to the
// field above it, as a list's entry or as wrapped text.
func continues(line string, afterBlank bool) bool {
	return line[0] == '-' || !afterBlank && !strayField().MatchString(line) && !strings.HasPrefix(line, "<<")
}

// repair rewrites a field as the YAML that was meant, line for line: spaces
// for tabs, hyphens for bullets, and quotes around bare values.
func repair(lines []string) []string {
	repaired := make([]string, len(lines))
	itemIndent := ""
	for i, line := range lines {
		bare := strings.TrimLeft(line, blanks)
		indent := strings.Repeat(" ", len([]rune(strings.ReplaceAll(line[:len(line)-len(bare)], "\t", "    "))))
		m := itemLine().FindStringSubmatch(indent + bare)
		marker, key, value := m[2], m[3], strings.TrimRightFunc(m[4], unicode.IsSpace)
		if marker != "" {
			// The lists that we read are flat, so ragged items are siblings.
			if itemIndent == "" {
				itemIndent = indent
			}
			indent = itemIndent + "- "
		} else if key != "" && value == "" {
			itemIndent = "" // another list may follow
		}
		if key != "" {
			key += ": "
		}
		if marker != "" || key != "" {
			value = quoteBare(value)
		}
		repaired[i] = indent + key + value
	}
	return repaired
}

func quoteBare(value string) string {
	switch {
	case strings.HasPrefix(value, `"`) && strings.Contains(value, `", "`):
		return "[" + value + "]"
	case value == "" || strings.ContainsAny(value[:1], `"'|>#`):
		return value
	case value[0] == '[' || value[0] == '{':
		return flowItem().ReplaceAllString(value, `$1"$2"`)
	}
	value, _, _ = strings.Cut(value, " #")
	return strconv.Quote(strings.TrimSpace(value))
}
