package lexicon

import "testing"

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New()
	}
}

func TestX(t *testing.T) {
	l := New()
	n := 0
	for _, e := range l.entries {
		if e.traits != 0 {
			n++
		}
	}
	w := 0
	for _, s := range l.words {
		if s != 0 {
			w++
		}
	}
	k := 0
	for _, s := range l.senses {
		if s != (Set{}) {
			k++
		}
	}
	t.Log(n, w, k, len(l.concepts))
}
