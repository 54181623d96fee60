package opinion

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	// partSize, in bytes, fits a context of 32,000 tokens with room to answer.
	partSize = 64 << 10
	maxParts = 24
	// overlap is repeated where a file is cut, so that no sentence is only seen in halves.
	overlap = 1 << 10
	// openingSize is how much of SKILL.md later parts repeat, to say what the skill is for.
	openingSize = 2 << 10
	// headerSize is what the lines around a piece take, apart from its path.
	headerSize = 96
)

// piece is some or all of one file, as the model is shown it.
type piece struct {
	path, text string
	// line is where text starts in the file.
	line int
}

// part is what one prompt holds.
type part struct {
	pieces []piece
	size   int
}

func (p *part) add(next piece) {
	p.pieces = append(p.pieces, next)
	p.size += headerSize + len(next.path) + len(next.text)
}

// split packs the files' text into parts, and returns a finding for whatever is
// in none. SKILL.md comes first and then the smallest files, so that scripts are
// read beside it and bulky data is what a limit cuts off.
func split(files []skill.File) (parts []part, unread []scan.Finding) {
	ordered := slices.Clone(files)
	slices.SortStableFunc(ordered, func(a, b skill.File) int { return cmp.Compare(readingOrder(a), readingOrder(b)) })
	var opening, binary, beyond []piece
	parts = []part{{}}
	for _, f := range ordered {
		content := f.Content()
		rest := piece{path: f.Path, line: 1}
		if content.Binary {
			binary = append(binary, rest)
			continue
		}
		if beyond != nil {
			beyond = append(beyond, rest)
			continue
		}
		// More than all parts hold is not worth masking.
		head := prefix(content.Text, maxParts*partSize)
		rest.text = shown(head)
		if skill.IsSkillFile(f.Path) {
			opening = []piece{{path: f.Path, text: prefix(rest.text, openingSize), line: 1}}
		}
		if parts, rest = pack(parts, rest, opening); rest.text != "" || len(head) < len(content.Text) {
			beyond = append(beyond, rest)
		}
	}
	if binary != nil {
		unread = append(unread, notRead(binary, scan.Low, "binary", "", "The model reads text only, and opens no archive."))
	}
	if beyond != nil {
		why := fmt.Sprintf("beyond the limit of %d parts of %d KiB", maxParts, partSize>>10)
		unread = append(unread, notRead(beyond, scan.High, why, contentHash(files), "Read the rest yourself, or make the skill smaller."))
	}
	return parts, unread
}

func readingOrder(f skill.File) int {
	if skill.IsSkillFile(f.Path) {
		return -1
	}
	return len(f.Data)
}

// shown returns text as a prompt holds it. Every line keeps its number.
func shown(text string) string { return skill.EscapeBlock(mask(text)) }

// pack adds a file to the last part, and to new ones that start with opening. It
// returns what is left of the file once there are maxParts.
func pack(parts []part, file piece, opening []piece) (_ []part, rest piece) {
	for {
		last := &parts[len(parts)-1]
		room := partSize - last.size - headerSize - len(file.path)
		if len(file.text) <= room {
			last.add(file)
			return parts, piece{path: file.path, line: file.line + strings.Count(file.text, "\n")}
		}
		if room >= partSize/4 {
			head := prefix(file.text, room)
			last.add(piece{file.path, head, file.line})
			done := prefix(head, len(head)-overlap)
			file.text, file.line = file.text[len(done):], file.line+strings.Count(done, "\n")
		}
		if len(parts) == maxParts {
			file.text = cmp.Or(file.text, "\n") // An empty file's name is unread too.
			return parts, file
		}
		var next part
		for _, p := range opening {
			next.add(p)
		}
		parts = append(parts, next)
	}
}

// prefix returns at most size bytes of text, and ends with a line if one ends nearby.
func prefix(text string, size int) string {
	if len(text) <= size {
		return text
	}
	if end := strings.LastIndexByte(text[:size], '\n') + 1; end > size-overlap {
		return text[:end]
	}
	for !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

func notRead(files []piece, severity scan.Severity, why, version, remedy string) scan.Finding {
	first, what := files[0], "this file"
	if first.line > 1 {
		what = "this file from here on"
	}
	if len(files) > 1 {
		what += fmt.Sprintf(" and %d more", len(files)-1)
	}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.path)
	}
	return scan.Finding{
		ID: findingID(append(paths, RuleIncomplete, why, version)...), Rule: RuleIncomplete, Severity: severity, File: first.path, Line: first.line,
		Message: "The model did not read " + what + ": " + why, Excerpt: plain(strings.Join(paths, ", ")), Remedy: remedy,
	}
}
