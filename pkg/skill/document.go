package skill

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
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

// readDocument decodes a SKILL.md and returns it with the lines of its
// frontmatter, or says why it has none that can be read.
func readDocument(skillMD []byte) (d document, lines []string, err error) {
	if len(skillMD) > MaxSkillFileSize {
		return d, nil, skillFileTooLarge(FileName)
	}
	text := Text(skillMD)
	d = split(text)
	switch {
	case d.fenceLine == 0:
		return d, nil, noFrontmatterError(text)
	case !d.closed:
		return d, nil, lineErrorf(d.fenceLine, "the frontmatter is never closed; add a closing line of --- after its last field")
	case len(d.frontmatter) > MaxFrontmatterSize:
		return d, nil, lineErrorf(d.fenceLine, "the frontmatter is too large: the limit is %d KiB; move long text below the closing ---", MaxFrontmatterSize>>10)
	}
	lines = splitLines(d.frontmatter)
	// Text puts U+FFFD for what it cannot decode, but a file may also hold one.
	undecoded := strings.Contains(d.frontmatter, "\uFFFD") && !bytes.Contains(skillMD, []byte("\uFFFD"))
	for i, line := range lines {
		n := d.fenceLine + 1 + i
		if undecoded && strings.Contains(line, "\uFFFD") {
			return d, nil, lineErrorf(n, "the text encoding is not UTF-8 (it may be Windows-1252); save the file as UTF-8")
		}
		// YAML would keep trailing blanks in a block, where no editor shows them.
		lines[i] = strings.TrimRight(strings.Map(lineBreakToSpace, line), " \t")
		if at := strings.IndexFunc(lines[i], isControl); at >= 0 {
			r, _ := utf8.DecodeRuneInString(lines[i][at:])
			return d, nil, lineErrorf(n, "the frontmatter holds the control character %U; delete it", r)
		}
	}
	return d, lines, nil
}

// lineBreakToSpace replaces the characters that end a line for yaml.v3 but not in
// an editor, so that no field can hide behind one.
func lineBreakToSpace(r rune) rune {
	if r == '\u0085' || r == '\u2028' || r == '\u2029' {
		return ' '
	}
	return r
}

func isControl(r rune) bool { return r != '\t' && unicode.IsControl(r) }

func noFrontmatterError(text string) error {
	text = strings.TrimSpace(text)
	line, _ := cutLine(text)
	switch {
	case text == "":
		return fileErrorf(FileName, "the file is empty; start it with frontmatter: ---, name:, description:, ---, each on its own line")
	case strings.Contains(line, "\x00"):
		return lineErrorf(1, "the text encoding is not UTF-8 (it may be UTF-16 without a byte order mark, or not text); save the file as UTF-8")
	case strings.HasPrefix(line, `{\rtf`):
		return lineErrorf(1, "no frontmatter: the file is rich text (RTF); save it as plain text")
	case strings.HasPrefix(line, "```"):
		return lineErrorf(1, "no frontmatter: the file is wrapped in a code fence; delete the ``` lines around it")
	case strings.Trim(line, "-–—+ ") == "":
		return lineErrorf(1, "no frontmatter: its fences must be three plain hyphens (---), not %s", quote(line))
	case strings.HasPrefix(line, "name:") || strings.HasPrefix(line, "description:"):
		return lineErrorf(1, "the frontmatter has no opening fence; put a line of --- above and below its fields")
	case strings.Contains(text, "---\nname:") || strings.Contains(text, "---\r\nname:"):
		return lineErrorf(1, "the frontmatter must come first in the file; move %s below its closing ---", quote(line))
	}
	return lineErrorf(1, "no frontmatter; start the file with ---, name:, description:, ---, each on its own line")
}
