package skill

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// EscapeLine returns s as one harmless line. Control and invisible characters are
// spelt out, so that a skill's text cannot move the cursor, reorder what is
// shown or pose as a line of skillbus's own.
func EscapeLine(s string) string {
	return escape(s, "")
}

// EscapeBlock is EscapeLine for text that keeps its line breaks and tabs.
func EscapeBlock(s string) string {
	return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t")
}

// Lines splits what a person wrote, such as a reason, into lines without the blank
// space around them all. Each still needs EscapeLine.
func Lines(s string) []string {
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\t", "    ").Replace(strings.TrimSpace(s)), "\n")
}

// Invisible reports whether r draws nothing, or changes how the text around
// it is drawn. It is true of line breaks and tabs.
func Invisible(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return !unicode.IsGraphic(r) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

func escape(s, keep string) string {
	hidden := func(r rune) bool { return Invisible(r) && !strings.ContainsRune(keep, r) }
	if utf8.ValidString(s) && !strings.ContainsFunc(s, hidden) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		if hidden(r) {
			fmt.Fprintf(&b, "<U+%04X>", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
