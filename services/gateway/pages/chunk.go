package pages

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A chunk holds no more than a browser lays out at once. Longer text goes on
// to the next, in the middle of a line if need be.
const (
	chunkLines = 2000
	chunkBytes = 128 << 10
)

// chunk is a stretch of a file or of a diff.
type chunk struct {
	Lines []line
	// More is the address of what follows, and Left its size.
	More string
	Left int

	end int
}

type line struct {
	// Number is 0 for a line that the version does not have.
	Number int
	// Kind is "added", "removed", "hunk", "comment" or "".
	Kind     string
	Text     string
	Findings []finding
	// Wanted says that a link led here. Match is what it quoted, which follows Text,
	// and Rest follows that.
	Wanted      bool
	Match, Rest string

	// start is the offset of Text in the file.
	start int
}

// textChunk returns the chunk of text that starts at an offset.
func textChunk(text string, at int) chunk {
	at = min(max(at, 0), len(text))
	end := min(at+chunkBytes, len(text))
	if end < len(text) {
		// A long line starts here, since a link may lead to it.
		if lastBreak := strings.LastIndexByte(text[at:end], '\n'); lastBreak >= chunkBytes/2 {
			end = at + lastBreak + 1
		}
		for !utf8.RuneStart(text[end]) {
			end--
		}
	}
	c := chunk{end: at}
	first := 1 + strings.Count(text[:at], "\n")
	for content := range strings.Lines(text[at:end]) {
		if len(c.Lines) == chunkLines {
			break
		}
		start := c.end
		c.end += len(content)
		if bare, ended := strings.CutSuffix(content, "\n"); ended {
			content = strings.TrimSuffix(bare, "\r")
		}
		c.Lines = append(c.Lines, line{Number: first + len(c.Lines), Text: content, start: start})
	}
	c.Left = len(text) - c.end
	return c
}

// withMoreLink links to the rest, given the address of the first chunk.
func (c chunk) withMoreLink(first string) chunk {
	if c.Left > 0 {
		c.More = first + "&at=" + strconv.Itoa(c.end)
	}
	return c
}

// lineStart is the offset of a line, or the end if there are fewer.
func lineStart(text string, number int) (at int) {
	for content := range strings.Lines(text) {
		if number--; number <= 0 {
			break
		}
		at += len(content)
	}
	return at
}

// markComments marks the lines that a Markdown viewer would hide in whole or
// part, though an agent reads them.
func (c chunk) markComments() {
	open := false
	for i, l := range c.Lines {
		opens, closes := strings.LastIndex(l.Text, "<!--"), strings.LastIndex(l.Text, "-->")
		if open || opens >= 0 {
			c.Lines[i].Kind = "comment"
		}
		if opens != closes {
			open = opens > closes
		}
	}
}

// annotate puts each of a file's findings at its line.
func (c chunk) annotate(path string, findings []finding) {
	at := map[int][]finding{}
	for _, f := range findings {
		if f.File == path && f.Line > 0 {
			at[f.Line] = append(at[f.Line], f)
		}
	}
	for i, l := range c.Lines {
		c.Lines[i].Findings = at[l.Number]
	}
}

// markWanted marks the line of a place, and returns it. A long line is broken after
// the place, so that its findings stand beside what they are about.
func (c *chunk) markWanted(at place) *line {
	i := len(c.Lines) - 1
	for i > 0 && c.Lines[i].start > at.start {
		i--
	}
	if i < 0 {
		return &line{}
	}
	l := c.Lines[i]
	start, end := min(at.start-l.start, len(l.Text)), min(at.end-l.start, len(l.Text))
	l.Wanted, l.Text, l.Match, l.Rest = true, l.Text[:start], l.Text[start:end], l.Text[end:]
	if l.Match != "" && len(l.Rest) > maxSourceLine {
		c.Lines = slices.Insert(c.Lines, i+1, line{Kind: l.Kind, Text: l.Rest})
		l.Rest = ""
	}
	c.Lines[i] = l
	return &c.Lines[i]
}

// diffChunk is textChunk for a unified diff. Lines get their numbers in the new file.
func diffChunk(unified string, at int) chunk {
	hunks := unified[lineStart(unified, 3):]
	c := textChunk(hunks, at)
	if len(c.Lines) == 0 {
		return c
	}
	first, number, i := c.Lines[0].Number, 0, 0
	for content := range strings.Lines(hunks[:c.end]) {
		l := line{}
		switch content[0] {
		case '@':
			_, added, _ := strings.Cut(content, "+")
			_, _ = fmt.Sscanf(added, "%d", &number)
			l.Kind = "hunk"
		case '\\':
			l.Kind = "hunk"
		case '-':
			l.Kind = "removed"
		case '+':
			l.Kind = "added"
			fallthrough
		default:
			l.Number = number
			number++
		}
		if i++; i >= first {
			l.Text = c.Lines[i-first].Text
			c.Lines[i-first] = l
		}
	}
	return c
}
