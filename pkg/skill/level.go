package skill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Level says how sensitive data is. Levels compare with < and >.
type Level int

// The levels, from least to most sensitive.
const (
	Public Level = iota
	Internal
	Confidential
	Restricted
)

var levelNames = []string{"PUBLIC", "INTERNAL", "CONFIDENTIAL", "RESTRICTED"}

// ParseLevel reads a level's name in any case.
func ParseLevel(s string) (Level, error) {
	name := strings.ToUpper(strings.TrimSpace(s))
	if i := slices.Index(levelNames, name); i >= 0 {
		return Level(i), nil
	}
	for _, known := range levelNames {
		if isTypoOf(name, known) {
			return Public, fmt.Errorf("%s is not a level; did you mean %s?", quote(s), known)
		}
	}
	return Public, fmt.Errorf("%s is not a level; use PUBLIC, INTERNAL, CONFIDENTIAL or RESTRICTED", quote(s))
}

func (l Level) String() string {
	if l < Public || l > Restricted {
		return fmt.Sprintf("Level(%d)", int(l))
	}
	return levelNames[l]
}

// MarshalText writes the level's name in upper case.
func (l Level) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText reads what [ParseLevel] reads, and empty text as [Public].
func (l *Level) UnmarshalText(text []byte) (err error) {
	*l, err = ParseLevel(cmp.Or(string(text), Public.String()))
	return err
}

// isTypoOf reports whether typed is within two edits of want.
func isTypoOf(typed, want string) bool {
	const maxDistance = 2
	extra := utf8.RuneCountInString(typed) - len(want)
	return -maxDistance <= extra && extra <= maxDistance && levenshtein.ComputeDistance(typed, want) <= maxDistance
}
