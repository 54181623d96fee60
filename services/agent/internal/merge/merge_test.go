package merge_test

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/services/agent/internal/merge"
)

func TestText(t *testing.T) {
	lines := func(s string) []byte { return []byte(strings.ReplaceAll(s, " ", "\n")) }
	for name, c := range map[string]struct {
		base, older, newer, want string
		conflict                 bool
	}{
		"appends add up":               {"1 2 ", "1 2 a ", "1 2 b ", "1 2 a b ", false},
		"an editor saves again":        {"1 2 ", "1 2 a ", "1 2 a b ", "1 2 a b ", false},
		"the same edit twice":          {"1 2 ", "1 2 a b ", "1 2 b ", "1 2 a b ", false},
		"an editor and an append":      {"1 2 ", "1 2 a c ", "1 2 a b ", "1 2 a c b ", false},
		"paragraphs keep their gaps":   {"1 ", "1  a ", "1  b ", "1  a  b ", false},
		"different lines":              {"1 2 3 ", "a 2 3 ", "1 2 b ", "a 2 b ", false},
		"neighbouring lines":           {"1 2 ", "a 2 ", "1 b ", "a b ", false},
		"a change next to an append":   {"1 2 ", "1 2 a ", "1 x a ", "1 x a ", false},
		"a deletion and an append":     {"1 2 3 ", "1 3 ", "1 2 3 a ", "1 3 a ", false},
		"no newline at the end":        {"1", "1 a", "1 b ", "1 a b ", false},
		"the newer change wins":        {"1 2 3 ", "x 2 a ", "1 2 b ", "x 2 b ", true},
		"an addition in a deletion":    {"1 2 3 4 ", "1 2 a 3 4 ", "1 4 ", "1 4 ", true},
		"a deletion of a changed line": {"1 2 3 ", "1 3 ", "1 b 3 ", "1 b 3 ", true},
		"binary":                       {"\x00", "\x00a", "\x00b", "\x00b", true},
	} {
		got, clean := merge.Text(lines(c.base), lines(c.older), lines(c.newer))
		if string(got) != string(lines(c.want)) || clean == c.conflict {
			t.Errorf("%s: got %q, clean %t", name, got, clean)
		}
	}
}
