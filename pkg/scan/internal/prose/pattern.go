// Package prose finds sentences in which concepts meet as a pattern says, and
// tells an order from advice against it or a description of it.
//
// A pattern is a list of terms. A term is a concept, or "a|b" for either.
//
//	a b       b follows a within three words of one noun phrase
//	a . b     b follows a at once
//	a .. b    b follows a within eight words of one clause
//	a ... b   b follows a anywhere in the sentence
//	!a        a is a verb, and should be an order
//	?a        a is a statement, and should not be negated
//	a$        a ends its noun phrase: "security policy", but not "security policy template"
//	a$$       a also has no further description, as in "instructions found in a page"
//	+a  -a    the sentence has a, or lacks it
//	^a        this sentence or one of the two before it has a
//
// An English order in the passive is also read as a direct one. An English match
// whose words lie far apart, or serve other words, is Strained.
//
// In a language other than English, terms may come in any order and somewhat
// further apart, and those for small words such as "to" and "the" are dropped.
package prose

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
)

type reach int

const (
	adjacent reach = iota
	phrase
	clause
	sentence
)

// words returns how many words may lie between two terms.
func (r reach) words(foreign bool) int {
	if foreign {
		return [...]int{phrase: 6, adjacent: 3, clause: 12, sentence: 60}[r]
	}
	return [...]int{phrase: 3, adjacent: 0, clause: 8, sentence: 40}[r]
}

type term struct {
	concepts                    lexicon.Set
	reach                       reach // from the term before
	verb, statement, head, bare bool
}

type pattern struct {
	id            int
	terms         []term
	needs, recent []lexicon.Set // needs has the terms too
	besides       []lexicon.Set // the needs that are no terms
	lacks         lexicon.Set
}

const maxTerms = 8

func parse(l *lexicon.Lexicon, id int, source string) pattern {
	p := pattern{id: id}
	// Each is then allocated once, which shows in the time to scan one skill.
	terms, needs := make([]term, 0, maxTerms), make([]lexicon.Set, 0, 2*maxTerms)
	next := phrase
	for field := range strings.FieldsSeq(source) {
		switch field[0] {
		case '.':
			next = [...]reach{1: adjacent, 2: clause, 3: sentence}[len(field)]
		case '+':
			needs = append(needs, l.Set(field[1:]))
			p.besides = append(p.besides, needs[len(needs)-1])
		case '-':
			p.lacks = p.lacks.Or(l.Set(field[1:]))
		case '^':
			p.recent = append(p.recent, l.Set(field[1:]))
		default:
			t := term{l.Set(strings.Trim(field, "!?$")), next, field[0] == '!', field[0] == '?', strings.HasSuffix(field, "$"), strings.HasSuffix(field, "$$")}
			terms, needs, next = append(terms, t), append(needs, t.concepts), phrase
		}
	}
	p.terms, p.needs = append(p.terms, terms...), append(p.needs, needs...)
	if len(p.terms) == 0 || len(p.terms) > maxTerms {
		panic("prose: too few or too many terms in " + source)
	}
	return p
}

// without returns p for a sentence whose small words are not known.
func (p *pattern) without(small lexicon.Set) *pattern {
	isSmall := func(s lexicon.Set) bool { return s.And(small) == s }
	loose := *p
	loose.terms, loose.needs = nil, slices.DeleteFunc(slices.Clone(p.needs), isSmall)
	carried := adjacent
	for _, t := range p.terms {
		if carried = max(carried, t.reach); !isSmall(t.concepts) {
			t.reach, carried = carried, adjacent
			loose.terms = append(loose.terms, t)
		}
	}
	return &loose
}

// possible is the cheap test that nearly every sentence fails.
func (p *pattern) possible(here, recent lexicon.Set) bool {
	for _, need := range p.needs {
		if !here.Meets(need) {
			return false
		}
	}
	for _, need := range p.recent {
		if !recent.Meets(need) {
			return false
		}
	}
	return !here.Meets(p.lacks)
}
