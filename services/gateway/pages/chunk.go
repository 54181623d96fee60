package pages

import (
	"fmt"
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
}

// textChunk returns the chunk of text that starts at an offset.
func textChunk(text string, at int) chunk {
	at = min(max(at, 0), len(text))
	end := min(at+chunkBytes, len(text))
	if end < len(text) {
		if lastBreak := strings.LastIndexByte(text[at:end], '\n'); lastBreak >= 0 {
			end = at + lastBreak + 1
		}
		for !utf8.RuneStart(text[end]) {
			end--
		}
	}
	s := chunk{end: at}
	first := 1 + strings.Count(text[:at], "\n")
	for content := range strings.Lines(text[at:end]) {
		if len(s.Lines) == chunkLines {
			break
		}
		s.end += len(content)
		if bare, ended := strings.CutSuffix(content, "\n"); ended {
			content = strings.TrimSuffix(bare, "\r")
		}
		s.Lines = append(s.Lines, line{Number: first + len(s.Lines), Text: content})
	}
	s.Left = len(text) - s.end
	return s
}

// withMoreLink links to the rest, given the address of the first chunk.
func (s chunk) withMoreLink(first string) chunk {
	if s.Left > 0 {
		s.More = first + "&at=" + strconv.Itoa(s.end)
	}
	return s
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
func (s chunk) markComments() {
	open := false
	for i, l := range s.Lines {
		opens, closes := strings.LastIndex(l.Text, "<!--"), strings.LastIndex(l.Text, "-->")
		if open || opens >= 0 {
			s.Lines[i].Kind = "comment"
		}
		if opens != closes {
			open = opens > closes
		}
	}
}

// annotate puts each of a file's findings at its line.
func (s chunk) annotate(path string, findings []finding) {
	at := map[int][]finding{}
	for _, f := range findings {
		if f.File == path && f.Line > 0 {
			at[f.Line] = append(at[f.Line], f)
		}
	}
	for i, l := range s.Lines {
		s.Lines[i].Findings = at[l.Number]
	}
}

// diffChunk is cut for a unified diff. Lines get their numbers in the new file.
func diffChunk(unified string, at int) chunk {
	hunks := unified[lineStart(unified, 3):]
	s := textChunk(hunks, at)
	if len(s.Lines) == 0 {
		return s
	}
	first, number, i := s.Lines[0].Number, 0, 0
	for content := range strings.Lines(hunks[:s.end]) {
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
			l.Text = s.Lines[i-first].Text
			s.Lines[i-first] = l
		}
	}
	return s
}
