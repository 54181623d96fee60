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
	maxLocalReach      = 3000 // bytes in which the uses of an indented name are looked for
)

// names yields the variables and file names in code.
func names(code string) iter.Seq[string] {
	return strings.FieldsFuncSeq(code, func(r rune) bool { return r > 'z' || r == '-' || !inKey(byte(r)) })
}

// definedIn returns the names that a line gives a value: a variable, a loop
// variable, a handle, a callback's parameter or a file that is written.
func definedIn(line string) (defined []string) {
	add := func(target string) {
		if name := nameOf(target); name != "" && name != "_" && name != "err" && name != "null" {
			defined = append(defined, name)
		}
	}
	for target := range strings.SplitSeq(assignedIn(line), ",") {
		add(target)
	}
	var previous string
	inLoop := false
	for word := range strings.FieldsSeq(line) {
		isOutput := len(previous) > 1 && previous[0] == '-' && (strings.HasSuffix(previous, "o") || strings.HasSuffix(previous, "O") || mentionsAny(previous, "-output -outfile"))
		switch owner, method, _ := strings.Cut(word, "."); {
		case word == "in" || word == "of":
			inLoop = false
		case word == "=>":
			add(previous)
		case previous == "read" && word[0] == '-':
			continue
		case inLoop && !strings.HasSuffix(word, "const"), previous == "as", previous == "read", previous == "do" && word[0] == '|':
			add(word)
		case (isOutput || previous == ">" || previous == ">>" || previous == "tee" || word[0] == '>') && strings.ContainsAny(word, "$./") && !strings.Contains(word, "("):
			add(word)
		case previous == "" && slices.ContainsFunc(mutators, func(m string) bool { return strings.HasPrefix(method, m) }):
			add(owner)
		}
		inLoop = inLoop || (word == "for" || word == "foreach") && (strings.Contains(line, " in ") || strings.Contains(line, " of "))
		previous = word
	}
	return defined
}

// mutators start the names of methods that put something into their owner.
var mutators = []string{"append", "push", "update", "add", "attach", "set", "write"}

// assignedIn returns the left side of an assignment, without types and indexes.
func assignedIn(line string) string {
	left, right, ok := strings.Cut(line, "=")
	if !ok || strings.HasPrefix(right, "=") || strings.HasPrefix(right, ">") || strings.HasPrefix(right, "~ ") || strings.HasSuffix(left, "!") || strings.HasSuffix(left, "<") || strings.HasSuffix(left, ">") {
		return ""
	}
	if i := strings.IndexByte(left, '['); i > 0 && inKey(left[i-1]) {
		left = left[:i]
	}
	if i := strings.IndexByte(left, '('); i > 0 && inKey(left[i-1]) || strings.ContainsAny(left, `"'/`) || strings.Contains(left, " -") {
		return ""
	}
	left, _, _ = strings.Cut(left, ": ")
	return left
}

// nameOf returns the name by which a target is known: a field by its last part,
// and a file by its stem.
func nameOf(target string) (name string) {
	if i := strings.LastIndexByte(target, '/'); i >= 0 {
		target, _, _ = strings.Cut(strings.TrimLeft(target[i+1:], "."), ".")
	}
	for each := range names(target) {
		name = each
	}
	return name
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
	done := 0
	for at := range b.mentions(name) {
		if at < done {
			continue
		}
		line := b.lineIn(at)
		done = line.end
		// A script names what it defines before any bracket, but for loops and handles.
		before := b.code[line.start:at]
		if b.syntax == scriptSyntax && strings.ContainsAny(before, "(=") && !strings.Contains(before, "for") && !strings.HasSuffix(before, " as ") &&
			!strings.HasSuffix(before, "|") && !strings.Contains(b.code[at:line.end], "=>") {
			continue
		}
		if slices.Contains(definedIn(b.code[line.start:line.end]), name) {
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

// sources returns code, and the statements that the names in it get their values
// from. Of a name's definitions, the last two before offset count, or else the
// first after it.
func (b *block) sources(code string, offset int) string {
	seen := map[int]bool{b.statementAt(offset).start: true}
	all := code
	for range maxTraceSteps {
		var found strings.Builder
		for name := range b.variablesIn(code) {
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

// isPlainTrace reports whether the sources of a mark are few enough to trust. A
// long trace may join names by chance.
func isPlainTrace(sources string, m mark) bool {
	return strings.Count(sources, "\n")-strings.Count(m.text(), "\n") <= 4
}

// variablesIn yields the names in code, less what only looks like a variable: a
// command's plain words, a plain string, and the names of calls, arguments and fields.
func (b *block) variablesIn(code string) iter.Seq[string] {
	if b.syntax != scriptSyntax {
		if !strings.Contains(code, "(") {
			code = strings.Join(slices.DeleteFunc(strings.Fields(code), func(word string) bool { return !strings.ContainsAny(word, "$%./") }), " ")
		}
		return names(code)
	}
	return func(yield func(string) bool) {
		var quoted span // the latest string, in which only what is put in is a variable
		for i := 0; i < len(code); i++ {
			if c := code[i]; (c == '"' || c == '\'') && i >= quoted.end {
				if n := strings.IndexAny(code[i+1:], string(c)+"\n"); n >= 0 && code[i+1+n] == c {
					quoted = span{i, i + n + 2}
				}
			}
			start := i
			for i < len(code) && code[i] != '-' && inKey(code[i]) {
				i++
			}
			if i == start {
				continue
			}
			name, rest := code[start:i], code[i:]
			isMember := start > 0 && code[start-1] == '.' && !strings.HasSuffix(code[:start], "self.") && !strings.HasSuffix(code[:start], "this.") && !strings.HasSuffix(code[:start], "..")
			isLabel := strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, " = ") || strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, "(") || strings.HasPrefix(rest, `"`)
			isText := start < quoted.end && code[start-1] != '$' && strings.LastIndexByte(code[quoted.start:start], '{') <= strings.LastIndexByte(code[quoted.start:start], '}')
			if i--; !isMember && !isLabel && !isText && !isReserved(name) && !yield(name) {
				return
			}
		}
	}
}

func isReserved(name string) bool {
	switch name {
	case "if", "in", "for", "as", "with", "or", "and", "not", "is", "else", "return", "const", "let", "var", "new", "await", "self", "this", "os", "sys", "True", "False", "None":
		return true
	}
	return name[0] <= '9'
}

// uses returns the statement s, and those after it that use a name that it defines.
func (b *block) uses(s span) string {
	all := b.code[s.start:s.end]
	seen, defined := map[int]bool{s.start: true}, definedIn(all)
	isLocal := b.syntax == scriptSyntax && strings.IndexAny(all, " \t") == 0 && !mentionsAny(all, "self. this.")
	for range maxTraceSteps - 1 {
		var next []string
		for _, name := range defined {
			for at := range b.mentions(name) {
				if len(seen) >= maxTraceStatements {
					return all
				}
				if use := b.statementAt(at); at >= s.end && (!isLocal || at < s.end+maxLocalReach) && !seen[use.start] && !b.isComment(at) {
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
