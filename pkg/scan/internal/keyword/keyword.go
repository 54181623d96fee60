// Package keyword finds known words in a text. It is the cheap pass that
// spares nearly every line a regular expression.
package keyword

import (
	"iter"
	"strings"
)

// Index finds keywords. A keyword is literal text, such as "curl", ".env" or
// "fetch(", whose first run of ASCII letters and digits is a whole word. One
// that has a capital letter is found only in that case. A space at its end is
// written "·".
type Index struct {
	keywords map[uint64][]keyword // by the hash of the first word
	filter   [1 << 15]byte        // is 1 at the filterIndex of each hash
	folds    [256]byte            // a byte in lower case, or 0 if it is no part of a word
}

type keyword struct {
	text      string
	lead      int // bytes before the first word
	exactCase bool
	list      int
}

// extend returns the hash of a word with one more letter. It keeps only the last
// dozen, which costs nothing, since the text is compared too.
func extend(hash uint64, letter byte) uint64 { return hash<<5 + uint64(letter) }

func filterIndex(hash uint64) uint64 { return hash * 0x9e3779b97f4a7c15 >> 49 }

// New returns an index of lists, in each of which commas part the keywords.
func New(lists []string) *Index {
	x := &Index{keywords: make(map[uint64][]keyword, 512)}
	for _, c := range []byte("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ") {
		x.folds[c] = c | 0x20
	}
	for i, list := range lists {
		for text := range strings.SplitSeq(list, ", ") {
			k := keyword{text: strings.ReplaceAll(text, "·", " "), exactCase: text != strings.ToLower(text), list: i}
			for x.folds[text[k.lead]] == 0 {
				k.lead++
			}
			var hash uint64
			for j := k.lead; j < len(text) && x.folds[text[j]] != 0; j++ {
				hash = extend(hash, x.folds[text[j]])
			}
			x.keywords[hash], x.filter[filterIndex(hash)] = append(x.keywords[hash], k), 1
		}
	}
	return x
}

// Find yields the offset of each keyword's first word in text, and the number
// of its list.
func (x *Index) Find(text string) iter.Seq2[int, int] {
	return func(yield func(offset, list int) bool) {
		for end := 0; end < len(text); end++ {
			var hash uint64
			end, hash = x.next(text, end)
			start := end
			for start > 0 && x.folds[text[start-1]] != 0 {
				start--
			}
			for _, k := range x.keywords[hash] {
				if k.isAt(text, start) && !yield(start, k.list) {
					return
				}
			}
		}
	}
}

func (k keyword) isAt(text string, word int) bool {
	start := word - k.lead
	if start < 0 || start+len(k.text) > len(text) {
		return false
	}
	found := text[start : start+len(k.text)]
	return found == k.text || !k.exactCase && strings.EqualFold(found, k.text)
}

// next returns the end and hash of the next word that passes the filter. Where a
// word ends cannot be predicted, so the loop does not branch on it.
//
//go:noinline
func (x *Index) next(text string, from int) (end int, hash uint64) {
	for i := from; i < len(text); i++ {
		c := x.folds[text[i]]
		inWord := uint64(-int64(c) >> 63) // all ones, or zero
		if uint64(x.filter[filterIndex(hash)])&^inWord != 0 {
			return i, hash
		}
		hash = extend(hash, c) & inWord
	}
	return len(text), hash
}
