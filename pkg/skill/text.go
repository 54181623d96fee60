package skill

import (
	"strings"
)

// Split splits the text of a SKILL.md at its --- fences. bodyLine is the line
// of the file, from 1, on which the body starts. Without a pair of fences, ok
// is false and all of the text is the body.
func Split(text string) (frontmatter, body string, bodyLine int, ok bool) {
	d := split(text)
	if !d.closed {
		return "", text, 1, false
	}
	return d.frontmatter, d.body, d.bodyLine, true
}

// document is a SKILL.md split at its fences.
type document struct {
	frontmatter, body string
	fenceLine         int // 0 if no fence opens the text
	bodyLine          int
	closed            bool
}

func split(text string) document {
	var d document
	var fence, start string
	for n, rest := 1, text; rest != ""; n++ {
		line, next := cutLine(rest)
		bare := strings.Trim(line, " \t\u00a0\u200b\ufeff")
		switch {
		case d.fenceLine > 0:
			// An indented --- is text in a block, unless the opening one is indented alike.
			if strings.HasPrefix(line, "---") || strings.HasPrefix(line, fence) || bare == "..." && line[0] == '.' {
				d.frontmatter, d.body = start[:len(start)-len(rest)], next
				d.bodyLine, d.closed = n+1, true
				return d
			}
		case isFence(bare):
			d.fenceLine, start = n, next
			fence = line[:strings.Index(line, "---")+len("---")]
		case bare != "":
			return d
		}
		rest = next
	}
	return d
}

func isFence(line string) bool {
	after := strings.TrimSpace(strings.TrimLeft(line, "-"))
	return strings.HasPrefix(line, "---") && (after == "" || after == "yaml" || after[0] == '#')
}

// cutLine takes the first line off text, whether LF, CRLF or CR ends it.
func cutLine(text string) (line, rest string) {
	for i := range len(text) {
		switch text[i] {
		case '\n':
			return text[:i], text[i+1:]
		case '\r':
			// Converting line ends twice leaves CR CR LF.
			for _, end := range []string{"\r\n", "\r\r\n"} {
				if strings.HasPrefix(text[i:], end) {
					return text[:i], text[i+len(end):]
				}
			}
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

func splitLines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for text != "" {
		var line string
		line, text = cutLine(text)
		lines = append(lines, line)
	}
	return lines
}
