package skill

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Content is a file as the scanner, the owner's review and MCP all read it.
type Content struct {
	// Text is valid UTF-8. For a Binary file it is only the runs of text inside.
	Text   string
	Binary bool
	// Ambiguity says why another program may read other text from the same
	// bytes. It is empty if none should.
	Ambiguity string
}

const (
	// A file with a NUL is binary once this many characters, or a tenth of it,
	// are not text. NULs do not count, because shells skip them and run the rest.
	maxNonText = 256
	// minTextRun is long enough that compressed data seldom holds one by chance.
	minTextRun = 10
)

// Content decodes the file as [Text] does. It guesses at no other encoding.
func (f File) Content() Content {
	text := decode(f.Data)
	var c Content
	if strings.Contains(text, "\x00") {
		if runs, nonText := textRuns(text); !IsSkillFile(f.Path) && nonText > min(maxNonText, len(text)/10) {
			return Content{Text: runs, Binary: true, Ambiguity: "it holds binary data"}
		}
		c.Ambiguity = "it holds NUL bytes, as UTF-16 without a byte order mark does"
	}
	isUTF16 := bytes.HasPrefix(f.Data, []byte("\xff\xfe")) || bytes.HasPrefix(f.Data, []byte("\xfe\xff"))
	switch {
	case isUTF16 && strings.ContainsFunc(text, hidesBytes):
		c.Ambiguity = "it is marked as UTF-16, but a shell ignores the mark and reads other text"
	case !utf8.ValidString(text):
		c.Ambiguity = "it is not UTF-8, and may be Latin-1 or Windows-1252"
		text = strings.ToValidUTF8(text, "\uFFFD")
	}
	c.Text = text
	return c
}

// EndsLinesWithCR reports whether CR alone ends the text's lines, as findings count them.
func (c Content) EndsLinesWithCR() bool {
	return !strings.Contains(c.Text, "\n") && strings.Contains(c.Text, "\r")
}

// Text decodes data as UTF-8, or as UTF-16 if its byte order mark says so. It
// drops the mark, and puts U+FFFD for bytes that it cannot decode.
func Text(data []byte) string { return strings.ToValidUTF8(decode(data), "\uFFFD") }

// decode leaves invalid UTF-8 as it is, for the caller to notice.
func decode(data []byte) string {
	if len(data) == 0 || data[0] < 0xef { // no byte order mark
		return string(data)
	}
	text, _, _ := transform.String(textunicode.BOMOverride(transform.Nop), string(data)) // these decoders never fail
	return text
}

// hidesBytes reports whether a character of UTF-16 stands for bytes that are
// ASCII text, or for bytes that could not be decoded. Punctuation such as a
// bullet is made of ASCII bytes too, but spells nothing.
func hidesBytes(r rune) bool {
	isText := func(b rune) bool { return ' ' <= b && b <= '~' || b == '\n' || b == '\t' }
	high, low := r>>8, r&0xff
	return r == utf8.RuneError || isText(high) && (low == 0 || isText(low)) && !unicode.IsPunct(r)
}

// textRuns returns the long runs of text, one to a line, and counts the
// characters that are not text. A NUL does not end a run.
func textRuns(text string) (runs string, nonText int) {
	var kept, run []byte
	endRun := func() {
		if len(run) >= minTextRun {
			kept = append(append(kept, run...), '\n')
		}
		run = run[:0]
	}
	for _, r := range text {
		switch {
		case r == 0:
		case r == utf8.RuneError || r < ' ' && r != '\n' && r != '\r' && r != '\t':
			nonText++
			endRun()
		default:
			run = utf8.AppendRune(run, r)
		}
	}
	endRun()
	return string(kept), nonText
}
