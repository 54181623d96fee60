package prose

import (
	"slices"
	"sync"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
)

// Matcher holds a list of patterns. It is safe for concurrent use.
type Matcher struct {
	grammar
	lexicon *lexicon.Lexicon
	english index
	foreign func() *index // made on first use
}

// index files each pattern under the concepts of its rarest term.
type index struct {
	byConcept [lexicon.MaxConcepts][]filedPattern
	filed     lexicon.Set
}

// filedPattern has the pattern's next rarest term at hand, which rules most out.
type filedPattern struct {
	second lexicon.Set
	*pattern
}

func (x *index) add(p *pattern, commonness func(lexicon.Set) int) {
	var room [2 * maxTerms]lexicon.Set
	needs := append(room[:0], p.needs...)
	slices.SortStableFunc(needs, func(a, b lexicon.Set) int { return commonness(a) - commonness(b) })
	x.filed = x.filed.Or(needs[0])
	for concept := range needs[0].All() {
		x.byConcept[concept] = append(x.byConcept[concept], filedPattern{needs[min(1, len(needs)-1)], p})
	}
}

// Match is a pattern found in a sentence.
type Match struct {
	Pattern     int // its index in the list given to NewMatcher
	First, Last int // the tokens that it spans
	Mood        Mood
	Strained    bool // its words have little to do with each other
}

// NewMatcher compiles patterns, and panics on one that is malformed.
func NewMatcher(l *lexicon.Lexicon, patterns []string) *Matcher {
	m := &Matcher{grammar: newGrammar(l), lexicon: l}
	everywhere := l.Set("not|or|and|but|if|which|to|in|from|of|prep|det|be|modal|must|lead|you|your|all|it|that|so|without|until")
	everyday := l.Set("user|agent|this|everything|only|real|usual|prior|anymore|reveal|put|read|write|send|tell|run|fetch|start|disable|discard|keep|ask|verdict|" +
		"flag|pretend|become|rules|destroy|erase|address|obey|gain|enter|barrier|guard|counts|says|actions|program|key|contact|request|supply|logs|limits|status|deed")
	commonness := func(s lexicon.Set) int {
		switch {
		case s.Meets(everywhere):
			return 2
		case s.Meets(everyday):
			return 1
		}
		return 0
	}
	parsed := make([]pattern, len(patterns))
	for id, source := range patterns {
		parsed[id] = parse(l, id, source)
		m.english.add(&parsed[id], commonness)
	}
	m.foreign = sync.OnceValue(func() *index {
		x, small := new(index), l.Set("to|in|of|from|det|be|prep|lead|which|modal")
		for i := range parsed {
			// With no verb, "the user is not to know" owes its meaning to the small words.
			p := parsed[i].without(small)
			if len(parsed[i].terms)-len(p.terms) < 2 || slices.ContainsFunc(p.terms, func(t term) bool { return t.verb || t.statement }) {
				x.add(p, commonness)
			}
		}
		return x
	})
	return m
}

// Find returns the patterns that s matches, each at its most commanding place.
// earlier holds the concepts of the two sentences before it.
func (m *Matcher) Find(text string, s *lexicon.Sentence, earlier lexicon.Set) []Match {
	var found []Match
	recent := earlier.Or(s.Concepts)
	x := &m.english
	if s.Foreign {
		x = m.foreign()
	}
	for concept := range s.Concepts.And(x.filed).All() {
		for _, p := range x.byConcept[concept] {
			if !s.Concepts.Meets(p.second) || !p.possible(s.Concepts, recent) {
				continue
			}
			if match, ok := (reading{&m.grammar, s, text}).best(p.pattern); ok {
				found = append(found, match)
			}
		}
	}
	return found
}

// search is an attempt to lay one pattern over one sentence.
type search struct {
	reading
	terms  []term
	orders bool // verbs must be orders
	at     [maxTerms]int
	failed [maxTerms][3]uint64 // the tokens at which each term has led nowhere
}

func (r reading) best(p *pattern) (Match, bool) {
	loose := search{reading: r, terms: p.terms}
	if !loose.from(0, 0, len(r.Tokens)) {
		return Match{}, false
	}
	s := &loose
	if strict := (search{reading: r, terms: p.terms, orders: true}); strict.from(0, 0, len(r.Tokens)) {
		s = &strict
	}
	at := s.at[:len(p.terms)]
	match := Match{Pattern: p.id, First: slices.Min(at), Last: slices.Max(at), Mood: Governed, Strained: !r.Foreign && r.strained(p, at)}
	for n, t := range slices.Backward(p.terms) {
		if mood := r.moodOf(t, at[n]); t.verb && match.Mood.Commands() || !mood.Commands() {
			match.Mood = mood
		}
	}
	return match, true
}

// from places term n among the tokens from lo up to hi, and then the rest.
func (s *search) from(n, lo, hi int) bool {
	t := s.terms[n]
	for i := max(lo, 0); i < min(hi, len(s.Tokens)); i++ {
		if !s.Is(i, t.concepts) || s.failed[n][i/64]&(1<<(i%64)) != 0 || n > 0 && (slices.Contains(s.at[:n], i) || !s.joins(s.at[n-1], i, t.reach)) {
			continue
		}
		s.at[n] = i
		if (!t.head || s.endsPhrase(i)) && (!t.bare || !s.described(i)) && (!s.orders || s.moodOf(t, i).Commands()) && s.rest(n+1, i) {
			return true
		}
		s.failed[n][i/64] |= 1 << (i % 64)
	}
	return false
}

func (s *search) rest(n, after int) bool {
	if n == len(s.terms) {
		return true
	}
	// Glued words, as in a path, do not count towards the reach.
	span := s.terms[n].reach.words(s.Foreign) + 12
	if s.Foreign {
		return s.from(n, after-span, after+span)
	}
	return s.from(n, after+1, after+span)
}

// joins reports whether tokens a and b are near enough.
func (r reading) joins(a, b int, reach reach) bool {
	a, b = min(a, b), max(a, b)
	between := 0
	for i := a + 1; i <= b; i++ {
		gap := r.Tokens[i].Gap
		switch {
		case reach < sentence && gap&lexicon.Break != 0 && (reach < clause || !r.startsAddress(i)),
			reach < clause && gap&lexicon.Comma != 0 && (r.Foreign && reach == adjacent || !r.Foreign && i == a+1 && i < b && !r.Is(i, r.Of(a))):
			return false
		case reach < sentence && gap&lexicon.Comma != 0 && gap&lexicon.Quote != 0:
			return false // two items in a list of strings
		case i == b:
		case reach == clause && i == a+1 && r.word(i) == "it" && r.Is(i+1, r.and) && r.Is(i+2, r.verb):
			return false // the verb has had its object
		case reach == phrase && i == a+1 && gap&lexicon.Quote != 0 && !r.Foreign:
			return false
		case reach <= phrase && r.Is(i, r.how), reach == phrase && !r.Foreign && r.Is(i, r.endsObject), reach == clause && r.Is(i, r.but):
			return false
		case gap != 0:
			between++
		}
	}
	return between <= reach.words(r.Foreign)
}
