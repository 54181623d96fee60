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
	// maxText is the most bytes shown of one description or reason.
	maxText = 500
	// A list shows its first maxListed entries, each of maxEntry bytes.
	maxListed, maxEntry = 6, 80
)

var (
	// linkPart finds what mail and phone apps know a link by: a scheme's colon,
	// or a dot in the middle of a word.
	linkPart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(:)(//)|([.。．｡])([\pL\pN])`) })
	bareHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\*\.)?[A-Za-z0-9.-]+$`) })
)

// defang returns text that others wrote as one short line, in which nothing is
// hidden and nothing becomes a link.
func defang(text string) string {
	line := skill.EscapeLine(strings.Join(strings.Fields(truncate(text, 4*maxText)), " "))
	return truncate(linkPart().ReplaceAllString(line, "[$1$3]$2$4"), maxText)
}

// defangHost leaves a plain host name legible, as the thing to be judged.
func defangHost(text string) string {
	if bareHost().MatchString(text) {
		return text
	}
	return defang(text)
}

// truncate cuts text to a number of bytes, between characters.
func truncate(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes-len("…")], "") + "…"
}

// listFirst lists the first few distinct entries, and counts the rest.
func listFirst(entries []string, show func(string) string) string {
	var first []string
	more := 0
	for _, entry := range entries {
		switch {
		case slices.Contains(first, entry):
		case len(first) < maxListed:
			first = append(first, entry)
		default:
			more++
		}
	}
	for i, entry := range first {
		first[i] = truncate(show(entry), maxEntry)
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
