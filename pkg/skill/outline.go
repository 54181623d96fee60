package skill

import (
	"slices"
	"strings"
	"unicode"
)

// outline is as much of a Markdown body's shape as the checklist needs. It
// takes a bold line for a heading, as authors do and a Markdown parser does not.
type outline struct {
	headings        []heading
	code            []codeBlock
	numbered        bool   // it has a numbered list
	opening         string // its first prose, to tell the language by
	placeholderLine int    // of the first line left from the template, or 0
}

type heading struct {
	text        string
	line, level int
	filled      bool // something stands under it
}

type codeBlock struct {
	language, text string
	line           int // of the opening fence
}

const (
	boldLevel     = 7 // below every real heading
	openingLength = 1000
)

func outlineOf(body string, line int) outline {
	var o outline
	previous := ""
	for ; body != ""; line++ {
		var text string
		text, body = cutLine(body)
		text = strings.TrimSpace(text)
		title := strings.TrimLeft(text, "#")
		switch {
		case text == "":
		case strings.HasPrefix(text, "~~~") || strings.HasPrefix(text, "```") && !strings.Contains(strings.TrimLeft(text, "`"), "`"):
			o.fill()
			body, line = o.addCode(text, body, line)
			text = ""
		case title != text && strings.HasPrefix(title, " "):
			o.addHeading(heading{text: title, line: line, level: len(text) - len(title)})
			text = ""
		case previous != "" && len(text) >= 3 && (strings.Trim(text, "=") == "" || strings.Trim(text, "-") == ""):
			o.addHeading(heading{text: previous, line: line - 1, level: 2})
		default:
			o.addProse(text, line)
		}
		previous = text
	}
	return o
}

func (o *outline) addHeading(h heading) {
	if n := len(o.headings); n > 0 && o.headings[n-1].level < h.level {
		o.fill()
	}
	o.headings = append(o.headings, h)
}

func (o *outline) fill() {
	if n := len(o.headings); n > 0 {
		o.headings[n-1].filled = true
	}
}

func (o *outline) addProse(text string, line int) {
	o.fill()
	if bold, ok := strings.CutPrefix(text, "**"); ok {
		if label, rest, _ := strings.Cut(bold, "**"); rest == "" || rest[0] == ':' || strings.HasSuffix(label, ":") {
			o.addHeading(heading{label, line, boldLevel, len(rest) > 1})
		}
	}
	item := strings.TrimLeft(text, "0123456789")
	if item != text && (strings.HasPrefix(item, ". ") || strings.HasPrefix(item, ") ")) {
		o.numbered = true
	}
	if o.placeholderLine == 0 && strings.HasPrefix(strings.TrimLeft(item, ".- "), placeholder+":") {
		o.placeholderLine = line
	}
	if len(o.opening) < openingLength {
		o.opening += text[:min(len(text), openingLength)] + " "
	}
}

// addCode takes the block that the line opener starts, and returns what follows
// it and the number of its last line.
func (o *outline) addCode(opener, body string, line int) (string, int) {
	info := strings.TrimLeft(opener, opener[:1])
	fence := opener[:len(opener)-len(info)]
	language, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	block := codeBlock{strings.ToLower(language), body, line}
	for rest := body; rest != ""; {
		text, next := cutLine(rest)
		line++
		if text = strings.TrimSpace(text); strings.HasPrefix(text, fence) && strings.Trim(text, fence[:1]) == "" {
			block.text = body[:len(body)-len(rest)]
			o.code = append(o.code, block)
			return next, line
		}
		rest = next
	}
	o.code = append(o.code, block)
	return "", line
}

// isEnglish looks for the small words that English prose cannot do without.
// A few ASCII words are too little to tell by, and count as English.
func isEnglish(text string) bool {
	small := []string{"the", "and", "of", "to", "with", "when", "that", "this", "from", "each", "it", "use", "you", "your", "or", "into", "any", "by", "for", "are", "not"}
	words, found := 0, 0
	for word := range strings.FieldsSeq(text) {
		words++
		if isOneOf(word, small...) {
			found++
		}
	}
	return found*25 >= words || words < 12 && !strings.ContainsFunc(text, isForeignLetter)
}

func isForeignLetter(r rune) bool { return notASCII(r) && unicode.IsLetter(r) }

func mentions(text string, phrases ...string) bool {
	return containsAny(strings.ToLower(text), phrases...)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
