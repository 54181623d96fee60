package scan

import (
	"iter"
	"slices"
	"strings"
)

// A trace joins the statements of one block that share a name. It knows no
// order, scope or type, so it works alike in every language.

const (
	maxTraceSteps      = 4
	maxTraceStatements = 24
)

// definition matches the names that a line gives a value: a variable, a loop
// variable, a handle, a callback's parameter or a file that is written.
var definition = lazy(`^\s*(?:[\w<>\[\]]+ +)*?[\[{(]?((?:[$@]?[\w.]+,\s*)*[$@]?[\w.]+)\s*[\]})]?(?:\[[^\]]*\])?(?:: [\w\[\]| ]+)?\s*[:+?]?=[^=>~]|` +
	`\bas (\w+):|\bfor(?:each)? \(?(?:const |let |my )?([$\w, ]+?) (?:in|of) |\bread (?:-\w+ )*(\w+)|(\w+)\)? => |\bdo \|(\w+)\||` +
	`(?:[^=>-]>>?|\s-\w*[oO]|--output|-OutFile|\btee) ?["']?(\$\{?\w+|\S*[./]\w[^\s"';]*)|^\s*(\w+)\.(?:append|push|update|add\w*|attach|set\w*|write\w*)\(`)

// names yields the variables and file names in code.
func names(code string) iter.Seq[string] {
	return strings.FieldsFuncSeq(code, func(r rune) bool { return r > 'z' || r == '-' || !inKey(byte(r)) })
}

// definedIn returns the names that a line gives a value.
func definedIn(line string) (defined []string) {
	for _, m := range definition().FindAllStringSubmatch(line, 4) {
		for target := range strings.SplitSeq(strings.Join(m[1:], ","), ",") {
			name := ""
			if i := strings.LastIndexByte(target, '/'); i >= 0 {
				target, _, _ = strings.Cut(strings.TrimLeft(target[i+1:], "."), ".") // a file goes by its stem
			}
			for name = range names(target) { // a field goes by its last part
			}
			if name != "" && name != "_" && name != "err" && name != "null" {
				defined = append(defined, name)
			}
		}
	}
	return defined
}

// mentions yields the offset of each place where name is a word of its own.
func (b *block) mentions(name string) iter.Seq[int] {
	return func(yield func(int) bool) {
		isName := func(i int) bool { return i >= b.start && i < b.end && b.code[i] != '-' && inKey(b.code[i]) }
		for at := b.start; ; at += len(name) {
			b.meter.Check()
			i := strings.Index(b.code[at:b.end], name)
			if i < 0 {
				return
			}
			if at += i; !isName(at-1) && !isName(at+len(name)) && !yield(at) {
				return
			}
		}
	}
}

// definitionsOf returns the places where name is given a value.
func (b *block) definitionsOf(name string) []int {
	places, known := b.definitions[name]
	if known {
		return places
	}
	for at := range b.mentions(name) {
		if line := b.lineIn(at); mayDefine(b.code[line.start:at], b.code[at+len(name):line.end]) && slices.Contains(definedIn(b.code[line.start:line.end]), name) {
			places = append(places, at)
		}
	}
	if b.definitions == nil {
		b.definitions = map[string][]int{}
	}
	b.meter.Hold(wordSize + 16*len(places))
	b.definitions[name] = places
	return places
}

// mayDefine spares most mentions of a name the regular expression.
func mayDefine(before, after string) bool {
	if i := strings.IndexByte(after, '='); i >= 0 && !strings.ContainsAny(before, "=(") && !strings.Contains(after[:i], "(") {
		return true
	}
	if strings.HasPrefix(strings.TrimLeft(after, ") "), "=>") || strings.HasPrefix(after, ".") && strings.TrimSpace(before) == "" {
		return true
	}
	before = before[max(0, len(before)-40):]
	return slices.ContainsFunc([]string{" as ", "for ", "foreach", "read ", "do |", " >", " -", "tee "}, func(word string) bool { return strings.Contains(before, word) })
}

// sources returns code, and the statements that the names in it get their values
// from. Of a name's definitions, the last two before offset count, or else the
// first after it.
func (b *block) sources(code string, offset int) string {
	seen := map[int]bool{b.statementAt(offset).start: true}
	all := code
	for range maxTraceSteps {
		var found strings.Builder
		for name := range names(b.withoutWords(code)) {
			places := b.definitionsOf(name)
			n, _ := slices.BinarySearch(places, offset)
			for _, at := range places[max(0, n-2):min(len(places), max(n, 1))] {
				if s := b.statementAt(at); !seen[s.start] && len(seen) < maxTraceStatements && !b.isComment(at) {
					seen[s.start] = true
					found.WriteString("\n" + b.code[s.start:s.end])
				}
			}
		}
		code = found.String()
		all += code
	}
	return all
}

var (
	plainString = lazy(`"[^"${\n]*"|'[^'${\n]*'`)
	keywordName = lazy(`[(,]\s*\w+=|[{,]\s*\w+:`)
)

// withoutWords drops what only looks like a name in a script: the words in a
// string, and the names of arguments and fields.
func (b *block) withoutWords(code string) string {
	if b.syntax != scriptSyntax {
		return code
	}
	return keywordName().ReplaceAllString(plainString().ReplaceAllString(code, " "), " ")
}

// uses returns the statement s, and those after it that use a name that it defines.
func (b *block) uses(s span) string {
	all := b.code[s.start:s.end]
	seen, defined := map[int]bool{s.start: true}, definedIn(all)
	for range maxTraceSteps - 1 {
		var next []string
		for _, name := range defined {
			for at := range b.mentions(name) {
				if len(seen) >= maxTraceStatements {
					return all
				}
				if use := b.statementAt(at); at >= s.end && !seen[use.start] && !b.isComment(at) {
					seen[use.start] = true
					all += "\n" + b.code[use.start:use.end]
					next = append(next, definedIn(b.code[use.start:use.end])...)
				}
			}
		}
		defined = next
	}
	return all
}
