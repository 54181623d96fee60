package pages

import (
	"fmt"
	"html/template"
	"strings"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/skill"
)

// Unicode's tag characters are an invisible copy of ASCII, which models read.
const firstTag, lastTag, tagOffset = 0xE0020, 0xE007E, 0xE0000

// escapeVisible returns a skill's text as HTML in which nothing is invisible.
func escapeVisible(text string) template.HTML {
	// The escaper would turn NUL into U+FFFD before it could be named.
	parts := strings.Split(text, "\x00")
	for i, part := range parts {
		parts[i] = template.HTMLEscapeString(part)
	}
	return markInvisible(strings.Join(parts, "\x00"))
}

// markInvisible takes safe HTML with no invisible character inside a tag.
func markInvisible(html string) template.HTML {
	hidden := func(r rune) bool { return skill.Invisible(r) && r != '\t' && r != '\n' }
	isTag := func(r rune) bool { return firstTag <= r && r <= lastTag }
	var out strings.Builder
	for {
		at := strings.IndexFunc(html, hidden)
		if at < 0 {
			return template.HTML(out.String() + html)
		}
		out.WriteString(html[:at])
		html = html[at:]
		r, width := utf8.DecodeRuneInString(html)
		rest := strings.TrimLeftFunc(html, func(next rune) bool { return next == r || isTag(r) && isTag(next) })
		run, label := html[:len(html)-len(rest)], fmt.Sprintf("%U", r)
		if isTag(r) {
			label = "hidden text: " + template.HTMLEscapeString(strings.Map(func(tag rune) rune { return tag - tagOffset }, run))
		} else if len(run) > width {
			label += fmt.Sprintf(" ×%d", len(run)/width)
		}
		out.WriteString("<mark>" + label + "</mark>")
		html = rest
	}
}
