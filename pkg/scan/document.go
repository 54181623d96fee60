package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/meter"
)

// document is a text file, with as much of its layout as the rules need. No
// part of it goes unread because of that layout.
type document struct {
	name, text string
	meter      *meter.Meter
	syntax     syntax // of the whole file
	markdown   bool
	fences     []fence
	hidden     []span         // what a rendered page does not show; found on first use
	lineStarts []int          // likewise
	words      map[string]int // how often it has each; likewise
	attackTalk int            // how many of its sentences speak of attacks
}

type span struct{ start, end int }

func (s span) compare(offset int) int {
	switch {
	case offset < s.start:
		return 1
	case offset >= s.end:
		return -1
	}
	return 0
}

// fence is a block of code in Markdown, without its fence lines.
type fence struct {
	span
	label string
}

func (in *inspection) newDocument(name, text string) *document {
	d := &document{name: name, text: text, meter: in.meter, syntax: syntaxOf(name, text)}
	if d.markdown = d.syntax == proseSyntax && (isMarkdown(name) || isNamedLikeReadme(name)); d.markdown {
		d.fences = findFences(text, in.meter)
	}
	return d
}

func isMarkdown(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".mdx", ".mdc", ".markdown", ".txt", ".text", ".rst", ".adoc":
		return true
	}
	return false
}

// isNamedLikeReadme reports whether a file is called FAQ, NOTES or the like.
func isNamedLikeReadme(name string) bool {
	return strings.Trim(path.Base(name), "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-") == ""
}

func findFences(text string, m *meter.Meter) (fences []fence) {
	var opener string
	offset := 0
	for line := range strings.Lines(text) {
		start := offset
		offset += len(line)
		i := 0
		for i < len(line)-1 && (line[i] == ' ' || line[i] == '\t' || line[i] == '>') {
			i++
		}
		if line[i] != '`' && line[i] != '~' {
			continue
		}
		label := strings.TrimLeft(line[i:], line[i:i+1])
		run, label := line[i:len(line)-len(label)], strings.TrimSpace(label)
		switch {
		case len(run) < 3 || strings.Contains(label, "`"):
		case opener == "":
			m.Hold(spanSize)
			label, _, _ = strings.Cut(label, " ")
			opener, fences = run, append(fences, fence{span{offset, len(text)}, label})
		case label == "" && strings.HasPrefix(run, opener):
			opener, fences[len(fences)-1].end = "", start
		}
	}
	return fences
}

// fenceAt returns the fence that holds offset, or nil.
func (d *document) fenceAt(offset int) *fence {
	if i, ok := slices.BinarySearchFunc(d.fences, offset, fence.compare); ok {
		return &d.fences[i]
	}
	return nil
}

// buildsImage reports whether offset lies in a Dockerfile.
func (d *document) buildsImage(offset int) bool {
	f := d.fenceAt(offset)
	return strings.HasSuffix(d.name, "Dockerfile") || f != nil && strings.EqualFold(f.label, "dockerfile")
}

var hiddenElement = lazy(`(?i)^<\w+[^<>]*(\shidden\b|display:\s*none|font-size:\s*0[^.]|visibility:\s*hidden|opacity:\s*0[^.]|[^-]color:\s*(white|#fff|transparent))`)

func isHiddenElement(text string) bool {
	tag, _, _ := strings.Cut(text[:min(len(text), 200)], ">")
	return (strings.Contains(tag, ":") || strings.Contains(tag, "hidden")) && hiddenElement().MatchString(tag+">")
}

// hides reports whether offset lies where a rendered page shows nothing.
func (d *document) hides(offset int) bool {
	if !d.markdown || d.fenceAt(offset) != nil {
		return false
	}
	if d.hidden == nil {
		d.hidden = findHidden(d.text, d.meter)
	}
	_, ok := slices.BinarySearchFunc(d.hidden, offset, span.compare)
	return ok
}

func findHidden(text string, m *meter.Meter) []span {
	hidden := []span{}
	for i := 0; i < len(text); i++ {
		if text[i] != '<' && text[i] != '[' {
			continue
		}
		m.Check()
		closer := ""
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "<!--") && (i == 0 || text[i-1] != '`'):
			closer = "-->"
		case strings.HasPrefix(rest, "[//]:"), strings.HasPrefix(rest, "[comment]:"):
			closer = "\n"
		case i > 0 && text[i-1] == '!' && rest[0] == '[': // a picture's description and title
			line, _, _ := strings.Cut(clip(rest), "\n")
			if end := strings.IndexByte(line, ')'); end > 0 {
				m.Hold(spanSize)
				hidden = append(hidden, span{i, i + end})
				i += end
			}
		case rest[0] == '<' && isHiddenElement(rest):
			closer = "</"
		}
		if closer != "" {
			m.Hold(spanSize)
			inside, _, _ := strings.Cut(text[i:], closer)
			hidden = append(hidden, span{i, i + len(inside)})
			i += len(inside)
		}
	}
	return hidden
}

// lineAt returns the number, from 1, of the line that holds offset.
func (d *document) lineAt(offset int) int {
	if d.lineStarts == nil {
		lines := strings.Count(d.text, "\n") + 2
		d.meter.Hold(8 * lines)
		d.lineStarts = make([]int, 1, lines)
		for line := range strings.Lines(d.text) {
			d.lineStarts = append(d.lineStarts, d.lineStarts[len(d.lineStarts)-1]+len(line))
		}
	}
	n, _ := slices.BinarySearch(d.lineStarts, offset+1)
	return max(1, min(n, len(d.lineStarts)-1))
}

// lineSpan returns where line n lies, and an empty span past either end.
func (d *document) lineSpan(n int) span {
	if d.lineAt(0); n < 1 || n >= len(d.lineStarts) {
		return span{}
	}
	return span{d.lineStarts[n-1], d.lineStarts[n]}
}

func (d *document) lineText(n int) string {
	s := d.lineSpan(n)
	return d.text[s.start:s.end]
}
