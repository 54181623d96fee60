// Package merge combines two edits of one text, line by line. It writes no
// conflict markers, since the result is a draft that an agent may be given.
package merge

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"
)

// Text applies to base the changes that older and newer each made to it. Lines
// that both added in one place follow each other. Where both changed the same
// lines, newer wins, and clean is false if anything of older is lost.
func Text(base, older, newer []byte) (merged []byte, clean bool) {
	switch {
	case bytes.Equal(older, base) || bytes.Equal(older, newer):
		return newer, true
	case bytes.Equal(newer, base):
		return older, true
	case bytes.IndexByte(older, 0) >= 0 || bytes.IndexByte(newer, 0) >= 0:
		return newer, false
	}
	text := terminated(base)
	edits := udiff.Lines(text, terminated(newer))
	clean = true
	for _, old := range udiff.Lines(text, terminated(older)) {
		var ok bool
		edits, ok = add(edits, old)
		clean = clean && ok
	}
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	result, err := udiff.Apply(text, edits)
	if err != nil {
		return newer, false
	}
	return []byte(result), clean
}

// add adds an older edit to the newer ones, and is false if one overrides it.
func add(edits []udiff.Edit, old udiff.Edit) (_ []udiff.Edit, ok bool) {
	for i, e := range edits {
		touches := e.Start <= old.End && old.Start <= e.End
		switch {
		case !touches:
		case e.Start <= old.Start && old.End <= e.End && contains(e.New, old.New) && (old.New != "" || e.New == ""):
			return edits, true
		case e.Start == e.End && contains(old.New, e.New):
			return add(slices.Delete(edits, i, i+1), old)
		case e.Start == e.End && old.Start == old.End:
			edits[i].New = old.New + withoutSharedStart(e.New, old.New)
			return edits, true
		case e.Start < old.End && old.Start < e.End:
			return edits, false
		}
	}
	return append(edits, old), true
}

// contains reports whether text has all the lines of part, in order.
func contains(text, part string) bool {
	for line := range strings.Lines(text) {
		part = strings.TrimPrefix(part, line)
	}
	return part == ""
}

// withoutSharedStart drops the lines that text and other both start with, unless
// those are only blank lines, rules or fences.
func withoutSharedStart(text, other string) string {
	shared := 0
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(other[shared:], line) {
			break
		}
		shared += len(line)
	}
	if start := strings.Trim(text[:shared], " \t\r\n-"); start == "" || strings.HasPrefix(start, "```") {
		return text
	}
	return text[shared:]
}

// Distance is how many bytes must be removed or added to turn a into b.
func Distance(a, b []byte) (n int) {
	for _, e := range udiff.Bytes(a, b) {
		n += e.End - e.Start + len(e.New)
	}
	return n
}

func terminated(text []byte) string {
	if len(text) == 0 || text[len(text)-1] == '\n' {
		return string(text)
	}
	return string(text) + "\n"
}
