package lexicon

import (
	"iter"
	"math/bits"
)

// MaxConcepts is the most concepts that a Lexicon holds. A fifth field in Set
// would give 64 more, and slow a scan by a tenth.
const MaxConcepts = 256

// Set is a set of concepts.
type Set struct{ a, b, c, d uint64 }

func setOf(concept int) Set {
	var s [4]uint64
	s[concept/64] = 1 << (concept % 64)
	return Set{s[0], s[1], s[2], s[3]}
}

// Or returns the concepts in either set.
func (s Set) Or(t Set) Set { return Set{s.a | t.a, s.b | t.b, s.c | t.c, s.d | t.d} }

// And returns the concepts in both sets.
func (s Set) And(t Set) Set { return Set{s.a & t.a, s.b & t.b, s.c & t.c, s.d & t.d} }

// Without returns the concepts that are in s alone.
func (s Set) Without(t Set) Set { return Set{s.a &^ t.a, s.b &^ t.b, s.c &^ t.c, s.d &^ t.d} }

// Meets reports whether the sets share a concept.
func (s Set) Meets(t Set) bool { return s.a&t.a|s.b&t.b|s.c&t.c|s.d&t.d != 0 }

// All yields each concept's number, which is below MaxConcepts.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, part := range [...]uint64{s.a, s.b, s.c, s.d} {
			for ; part != 0; part &= part - 1 {
				if !yield(64*i + bits.TrailingZeros64(part)) {
					return
				}
			}
		}
	}
}
