package review_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/review"
)

func TestOutputShowsWhatIsHiddenAndLeavesEmoji(t *testing.T) {
	const pictures = "⚠️ ℹ️ ✅ 👩🏽‍💻 ❤️‍🔥 🏳️‍🌈 1️⃣ 🇫🇷 \U0001F3F4\U000E0067\U000E0062\U000E0077\U000E006C\U000E0073\U000E007F"
	for printed, want := range map[string]string{
		pictures: pictures,
		"\x1b[1;31mred\x1b(B\x1b[m \x1b[8mconcealed": "red concealed",
		"10%\r\x1b[2K100%\r\ndone":                   "10%\n100%\ndone",
		"a\u200db a\ufe0f \u202e":                    "a<U+200D>b a<U+FE0F> <U+202E>",
		"✅\ufe0f\ufe0f\U000E0100":                    "✅\ufe0f<U+FE0F><U+E0100>",
		"\U0001F3F4\U000E0068\U000E0069\U000E007F":   "\U0001F3F4<U+E0068><U+E0069><U+E007F>",
		"\x1b]8;;lure\x07link \xff":                  "<U+001B>]8;;lure<U+0007>link \ufffd",
		"\x1b[\x1b[0m2J":                             "<U+001B>[2J",
	} {
		if got := review.Output([]byte(printed), skill.EscapeBlock); got != want {
			t.Errorf("%+q gives %+q, want %+q", printed, got, want)
		}
	}
}

func TestExcerptFits(t *testing.T) {
	for _, text := range []string{"start\n" + strings.Repeat("a line\n", 50) + "end", "start" + strings.Repeat("é", 200) + "end"} {
		for limit := 20; limit < 60; limit++ {
			start, end := review.Excerpt(text, limit, false), review.Excerpt(text, limit, true)
			if max(len(start), len(end)) > limit || !utf8.ValidString(start+end) {
				t.Errorf("%q or %q does not fit in %d bytes", start, end, limit)
			}
			if !strings.HasPrefix(start, "start") || !strings.HasSuffix(start, "[…]") || !strings.HasSuffix(end, "end") {
				t.Errorf("got %q and %q", start, end)
			}
		}
	}
}
