package skill_test

import (
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

func TestTextIsMadeHarmless(t *testing.T) {
	for _, c := range []struct{ in, line, block string }{
		{"café 日本語", "café 日本語", "café 日本語"},
		{"a\x1b[2Jb", "a<U+001B>[2Jb", "a<U+001B>[2Jb"},
		{"a\r\n\tb\rc", "a<U+000D><U+000A><U+0009>b<U+000D>c", "a\n\tb<U+000D>c"},
		{"a\u202eb\U000E0041\u3164", "a<U+202E>b<U+E0041><U+3164>", "a<U+202E>b<U+E0041><U+3164>"},
		{"raw \x9b byte", "raw \ufffd byte", "raw \ufffd byte"},
	} {
		if got := skill.EscapeLine(c.in); got != c.line {
			t.Errorf("EscapeLine(%q) = %q, want %q", c.in, got, c.line)
		}
		if got := skill.EscapeBlock(c.in); got != c.block {
			t.Errorf("EscapeBlock(%q) = %q, want %q", c.in, got, c.block)
		}
	}
}
