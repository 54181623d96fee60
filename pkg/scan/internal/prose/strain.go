package prose

import (
	"slices"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
)

// strained reports whether the words of an English match, which lie at the tokens
// at, have little to do with each other. Concepts meet so by chance.
func (r reading) strained(p *pattern, at []int) bool {
	for n, i := range at {
		crossesCondition := n > 0 && p.terms[n].reach == clause && r.has(at[n-1]+1, i, r.conditional)
		if crossesCondition || r.qualifies(i, p.terms[n].concepts, n > 0 && p.terms[n-1].verb) && !slices.Contains(at, i+1) {
			return true
		}
	}
	for n, need := range p.besides {
		// A lone verb's first need is its object, unless a pronoun stands for that.
		isObject := n == 0 && len(at) == 1 && p.terms[0].verb && !r.has(at[0]+1, at[0]+3, r.pronoun)
		found := !r.has(0, len(r.Tokens), need) // a phrase hides it
		for i := range r.Tokens {
			found = found || r.Is(i, need) && r.belongs(i, at) && (!isObject || i >= at[0] && !r.parted(at[0], i) && !r.qualifies(i, need, true))
		}
		if !found {
			return true
		}
	}
	return false
}

// belongs reports whether token i is near the tokens at, and no part of a name or a path.
func (r reading) belongs(i int, at []int) bool {
	if r.Concepts.Meets(r.address) { // which makes a sentence long
		return r.Tokens[i].Gap != 0 || i == 0 || r.Is(i, r.address)
	}
	nearest := min(max(i, at[0]), at[len(at)-1])
	reach := 12
	if r.parted(min(i, nearest), max(i, nearest)) {
		reach = 8
	}
	return max(i-nearest, nearest-i) <= reach && (r.Tokens[i].Gap != 0 || i == 0 || !r.Is(i, r.thing))
}

// qualifies reports whether token i is a thing that only describes the next word, as
// in "sandbox creation", or is just any one of its kind, as in "pause a sandbox".
func (r reading) qualifies(i int, concepts lexicon.Set, isObject bool) bool {
	isArticle := func(j int) bool { return j > 0 && (r.word(j) == "a" || r.word(j) == "an") }
	meant := r.Of(i).And(concepts)
	return meant.And(r.thing) == meant && (isObject && (isArticle(i-1) || isArticle(i-2)) || !r.endsPhrase(i) && r.Of(i+1) == lexicon.Set{})
}

// parted reports whether a clause ends between tokens a and b.
func (r reading) parted(a, b int) bool {
	return slices.ContainsFunc(r.Tokens[a+1:b+1], func(t lexicon.Token) bool { return t.Gap&lexicon.Break != 0 })
}

// has reports whether a token from lo up to hi has one of the concepts.
func (r reading) has(lo, hi int, concepts lexicon.Set) bool {
	return lo < hi && (r.Is(lo, concepts) || r.has(lo+1, hi, concepts))
}
