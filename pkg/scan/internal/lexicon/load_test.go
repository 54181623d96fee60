package lexicon

import "testing"

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New()
	}
}

// A vocabulary that outgrows a table would make every scan fail; this fails first, and says which.
func TestTheTablesHaveRoom(t *testing.T) {
	l := New()
	for name, table := range map[string]struct{ used, size int }{
		"concepts (see MaxConcepts)": {len(l.concepts), MaxConcepts},
		"words":                      {countUsed(l.words[:]), len(l.words)},
		"phrases":                    {countUsed(l.phrases[:]), len(l.phrases)},
		"entries":                    {countUsed(l.entries[:]), len(l.entries)},
		"senses":                     {countUsed(l.senses[:]), len(l.senses)},
	} {
		if table.used > table.size*49/50 {
			t.Errorf("%d of %d %s are in use; drop some words, or enlarge that table", table.used, table.size, name)
		}
	}
}

func countUsed[T comparable](table []T) (n int) {
	var zero T
	for _, each := range table {
		if each != zero {
			n++
		}
	}
	return n
}
