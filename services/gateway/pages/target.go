package pages

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// linesBefore and bytesBefore are how much is shown ahead of a target, if its
	// chunk cannot start with the file.
	linesBefore, bytesBefore = 20, 2 << 10
	// minQuote is the shortest part of a quote that is taken for the whole.
	minQuote = 12
)

// target is the place in a file that a link leads to.
type target struct {
	line int
	// quote is the text that was seen there, as a finding's excerpt has it.
	quote   string
	finding *finding
}

// place is where a target lies in a text. Start equals end if only its line is known.
type place struct{ start, end int }

func (p place) isExact() bool { return p.end > p.start }

// LineLink leads to a line of a file, which may be inside an archive.
func (view versionView) LineLink(path string, number int) string {
	return view.targetLink(path, number)
}

// UseLink leads to where the scanner saw a host, tool or secret.
func (view versionView) UseLink(path string, number int, name string) string {
	return view.targetLink(path, number, "quote", name)
}

func (view versionView) targetLink(path string, number int, pairs ...string) string {
	if !slices.ContainsFunc(view.folder.files, func(f file) bool { return f.holds(path) }) {
		return view.Link("") + "#files"
	}
	return view.Link("/file", append(pairs, "path", path, "line", strconv.Itoa(number))...) + "#wanted"
}

// targetOf reads a link's target. A finding goes by its ID, so that no browser's
// history has the text of a version that may be erased.
func (view versionView) targetOf(v request) target {
	t := target{quote: v.param("quote")}
	t.line, _ = strconv.Atoi(v.param("line"))
	if i := slices.IndexFunc(view.findings, func(f finding) bool { return f.ID == v.param("finding") }); i >= 0 {
		t.finding, t.quote = &view.findings[i], view.findings[i].Excerpt
	}
	return t
}

// in finds the target in a file's text. The scanner gives line 1 to all that it finds
// in a binary, so a quote that is not on that line is looked for in the rest.
func (t target) in(text string) place {
	start := lineStart(text, t.line)
	end := start + lineStart(text[start:], 2)
	if at, ok := findQuote(text[start:end], t.quote); ok {
		return place{start + at.start, start + at.end}
	}
	if t.line == 1 {
		at, _ := findQuote(text, t.quote)
		return at
	}
	return place{start, start}
}

// findQuote finds as much of an excerpt's start as text has. An excerpt may be
// cut, masked, or joined from several lines.
func findQuote(text, quote string) (place, bool) {
	quote, _, _ = strings.Cut(strings.TrimSuffix(quote, "…"), "****")
	if len(quote) > maxSourceLine {
		return place{}, false
	}
	for shortest := max(1, min(len(quote), minQuote)); len(quote) >= shortest; {
		if at := strings.Index(text, quote); at >= 0 {
			return place{at, at + len(quote)}, true
		}
		quote = quote[:max(0, strings.LastIndexByte(quote, ' '))]
	}
	return place{}, false
}

// chunkStart returns where to start a chunk that is sure to show the place.
func (p place) chunkStart(text string) int {
	number := 1 + strings.Count(text[:p.start], "\n")
	if number < chunkLines && p.end < chunkBytes/2 {
		return 0
	}
	start := max(lineStart(text, number-linesBefore), p.start-bytesBefore)
	for start < p.start && !utf8.RuneStart(text[start]) {
		start++
	}
	return start
}
