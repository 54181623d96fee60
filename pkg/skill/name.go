package skill

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxNameLength is the most characters in a skill's name.
const MaxNameLength = 64

// FoldName returns a name as skillbus knows it: 1 to 64 lowercase ASCII
// letters, digits and single hyphens. "Video SDK/Web" becomes "video-sdk-web".
// Other letters are an error, since they let one name pass for another.
func FoldName(name string) (string, error) {
	folded := fold(name)
	switch {
	case folded == "":
		return "", fmt.Errorf("name %s has no letters or digits; use one such as %q", quote(name), suggestName(folded))
	case strings.ContainsFunc(folded, notASCII):
		return "", fmt.Errorf("name %s has characters other than a-z, 0-9 and hyphens; use one such as %q", quote(name), suggestName(folded))
	case len(folded) > MaxNameLength:
		return "", fmt.Errorf("name %s is longer than %d characters; use one such as %q", quote(name), MaxNameLength, suggestName(folded))
	}
	return folded, nil
}

// JoinName returns a skill's full name: "scope/name", or name if scope is "".
func JoinName(scope, name string) string {
	if scope == "" {
		return name
	}
	return scope + "/" + name
}

// SplitName is the inverse of JoinName.
func SplitName(full string) (scope, name string) {
	if scope, name, ok := strings.Cut(full, "/"); ok {
		return scope, name
	}
	return "", full
}

// BareName is a full name without its scope, and so the name of the skill's folder.
func BareName(full string) string {
	_, name := SplitName(full)
	return name
}

// FoldFullName is FoldName for a name that may start with a scope and a slash.
func FoldFullName(full string) (string, error) {
	scope, name, scoped := strings.Cut(full, "/")
	if !scoped {
		return FoldName(full)
	}
	scope, badScope := FoldName(scope)
	name, badName := FoldName(name)
	if err := cmp.Or(badScope, badName); err != nil {
		return "", err
	}
	return JoinName(scope, name), nil
}

func fold(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool {
		if notASCII(r) {
			return unicode.IsSpace(r) || unicode.Is(unicode.Dash, r)
		}
		return !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	return strings.Map(func(r rune) rune {
		if notASCII(r) {
			return r // the lower case of the Kelvin sign is an ASCII k
		}
		return unicode.ToLower(r)
	}, strings.Join(words, "-"))
}

func suggestName(folded string) string {
	plain := fold(strings.Map(func(r rune) rune {
		if notASCII(r) {
			return -1
		}
		return r
	}, norm.NFKD.String(folded)))
	if plain == "" {
		return "my-skill"
	}
	return strings.TrimRight(plain[:min(len(plain), MaxNameLength)], "-")
}

func notASCII(r rune) bool { return r >= utf8.RuneSelf }
