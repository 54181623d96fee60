package flow

import "strings"

type tokenKind uint8

const (
	name   tokenKind = iota // with its dots: "os.path.join", or ".read" after a call
	quoted                  // a string, without its quotation marks
	mark                    // punctuation; a line break is "\n"
)

type token struct {
	kind   tokenKind
	line   int32
	indent int32 // of its line
	close  int32 // the index of the closing bracket, for an opening one
	text   string
}

// maxBrackets bounds recursion. Deeper brackets are read as plain marks.
const maxBrackets = 100

// tokenBatch is how many tokens the meter is told of at once.
const tokenBatch = 32

type tokeniser struct {
	*analysis
	language     Language
	tokens       []token
	open         []int
	line, indent int32
}

func isNameByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c == '.' || c >= 0x80
}

// tokenise splits Python or JavaScript, leaving out comments. It takes any
// text, and the brackets of its result always pair up.
func (a *analysis) tokenise(language Language, text string, buffer []token) []token {
	t := tokeniser{analysis: a, language: language, tokens: buffer[:0]}
	t.read(text, true)
	for len(t.open) > 0 {
		t.bracket(")")
	}
	return t.tokens
}

func (t *tokeniser) add(kind tokenKind, text string) {
	if len(t.tokens)%tokenBatch == 0 {
		t.hold(tokenBatch * tokenSize)
	}
	t.tokens = append(t.tokens, token{kind: kind, line: t.line, indent: t.indent, text: text})
}

func (t *tokeniser) bracket(text string) {
	switch last := len(t.open) - 1; {
	case strings.Contains("([{", text):
		if last < maxBrackets {
			t.open = append(t.open, len(t.tokens))
		}
	case last >= 0:
		t.tokens[t.open[last]].close = int32(len(t.tokens))
		t.open = t.open[:last]
	}
	t.add(mark, text)
}

// until returns the length of text up to end, or all of it.
func until(text, end string) int {
	if i := strings.Index(text, end); i >= 0 {
		return i
	}
	return len(text)
}

func (t *tokeniser) read(text string, outermost bool) {
	python := t.language == Python
	for text != "" {
		n := 1
		switch c := text[0]; {
		case c == ' ' || c == '\t' || c == '\r':
		case isNameByte(c):
			for n < len(text) && isNameByte(text[n]) {
				n++
			}
			if n > 2 || n == len(text) || text[n] != '"' && text[n] != '\'' { // not the prefix of a string
				t.add(name, text[:n])
			} else {
				n += t.string(text[n:], outermost && strings.ContainsAny(text[:n], "fF"))
			}
		case c == '\n':
			t.add(mark, "\n")
			n = len(text) - len(strings.TrimLeft(text[1:], " \t"))
			t.line, t.indent = t.line+1, int32(n-1)
		case c == '#' && python, !python && strings.HasPrefix(text, "//"):
			n = until(text, "\n")
		case !python && strings.HasPrefix(text, "/*"):
			n = min(until(text, "*/")+2, len(text))
			t.line += int32(strings.Count(text[:n], "\n"))
		case !python && c == '/' && len(t.tokens) > 0 && among("( = , :", t.tokens[len(t.tokens)-1].text):
			n = closing(text, "/") // a regular expression
		case c == '"' || c == '\'' || c == '`' && !python:
			n = t.string(text, outermost && c == '`')
		case strings.IndexByte("()[]{}", c) >= 0:
			t.bracket(text[:1])
		default:
			if len(text) > 1 && (text[1] == '=' && strings.IndexByte("=!<>+|:", c) >= 0 || text[:2] == "=>") {
				n = 2
			}
			t.add(mark, text[:n])
		}
		text = text[n:]
	}
}

// closing returns the length of the quotation that text starts with. One that
// is left open ends with its line.
func closing(text, quote string) int {
	for i := len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == quote[0] && strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case text[i] == '\n' && len(quote) == 1 && quote != "`":
			return i
		}
	}
	return len(text)
}

// string adds the string that text starts with, and returns its length. The
// expressions in a template follow it.
func (t *tokeniser) string(text string, template bool) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); t.language == Python && strings.HasPrefix(text, triple) {
		quote = triple
	}
	n, line := closing(text, quote), t.line
	body := strings.TrimSuffix(text[len(quote):n], quote)
	for template {
		before, rest, found := strings.Cut(body, "{")
		if !found {
			break
		}
		t.add(quoted, strings.TrimSuffix(before, "$"))
		t.add(mark, "+")
		var expression string
		expression, body, _ = strings.Cut(rest, "}")
		t.read(expression, false)
		t.add(mark, "+")
	}
	t.add(quoted, body)
	t.line = line + int32(strings.Count(text[:n], "\n"))
	return n
}
