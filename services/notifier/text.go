package notifier

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/skillbus/skillbus/pkg/skill"
)

const (
	// longestText is the most bytes shown of one description or reason.
	longestText = 500
	// A list shows its first mostListed entries, each of longestEntry bytes.
	mostListed, longestEntry = 6, 80
)

var (
	// linkPart finds what mail and phone apps know a link by: a scheme's colon,
	// or a dot in the middle of a word.
	linkPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(:)(//)|([.。．｡])([\pL\pN])`) })
	bareHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\*\.)?[A-Za-z0-9.-]+$`) })
)

// inert returns text that others wrote as one short line, in which nothing is
// hidden and nothing becomes a link.
func inert(text string) string {
	line := skill.EscapeLine(strings.Join(strings.Fields(clip(text, 4*longestText)), " "))
	return clip(linkPart().ReplaceAllString(line, "[$1$3]$2$4"), longestText)
}

// inertHost leaves a plain host name legible, as the thing to be judged.
func inertHost(text string) string {
	if bareHost().MatchString(text) {
		return text
	}
	return inert(text)
}

// clip cuts text to a number of bytes, between characters.
func clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes-len("…")], "") + "…"
}

// some lists the first few distinct entries, and counts the rest.
func some(entries []string, show func(string) string) string {
	var first []string
	more := 0
	for _, entry := range entries {
		switch {
		case slices.Contains(first, entry):
		case len(first) < mostListed:
			first = append(first, entry)
		default:
			more++
		}
	}
	for i, entry := range first {
		first[i] = clip(show(entry), longestEntry)
	}
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(first, ", "), more)
	}
	return strings.Join(first, ", ")
}

func count(n int, noun string) string {
	switch n {
	case 0:
		return "no " + noun + "s"
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
