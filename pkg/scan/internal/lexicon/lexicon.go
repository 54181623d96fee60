// Package lexicon cuts text into sentences and maps their words to concepts,
// such as discard, secrets or send, in one pass. The vocabularies are the
// files in words/, whose format words/README.md describes.
package lexicon

import (
	"embed"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Words holds the vocabularies.
//
//go:embed words/*.txt
var Words embed.FS

// Lexicon knows the concepts of words and phrases. It is safe for concurrent
// use.
type Lexicon struct {
	*tables
	concepts map[string]Set
}

// tables is the compiled form of the vocabularies.
type tables struct {
	words      [1 << 15]slot   // and stems
	phrases    [1 << 16]slot   // from a phrase's start and its next word to the longer start
	links      sieve           // of the keys in phrases
	stemStarts [1 << 10]uint64 // a bit for the first four bytes of each stem
	clear      Set             // the concepts whose phrases do not hide their words
	senses     [1 << 11]Set    // the distinct sets of concepts that entries have
	entries    [1 << 16]entry
}

// entry is a word, a stem or the start of a phrase. It is small so that the
// common ones stay in the processor's cache.
type entry struct {
	english, all uint16 // its sense in an English sentence, and in any other
	traits       traits
}

type traits uint16

const (
	inEnglish traits = 1 << iota
	inOtherLanguage
	endsPhrase
	goesOn // a longer phrase starts with it
)

// Set returns the concepts named in "a|b|c". It panics on an unknown name,
// since names come only from the built-in rules.
func (l *Lexicon) Set(names string) Set {
	var set Set
	for name := range strings.SplitSeq(names, "|") {
		concept, ok := l.concepts[name]
		if !ok {
			panic(fmt.Sprintf("lexicon: no concept is called %q", name))
		}
		set = set.Or(concept)
	}
	return set
}

// Knows reports whether word, of ASCII letters, is in a vocabulary.
func (l *Lexicon) Knows(word string) bool {
	hash, _ := hashWord(word)
	return l.entries[l.find(hash)].traits&inEnglish != 0
}

// mayLink is the cheap test of whether word goes on from start. Unknown words
// all test one bit, which spares a branch that could not be predicted.
func (l *Lexicon) mayLink(start, word id) bool {
	return l.links.mayHave(phraseKey(start, word) * uint64(min(start, word, 1)))
}

// follow returns the phrase that word makes of start, or 0.
func (l *Lexicon) follow(start, word id) id {
	if l.mayLink(start, word) {
		return id(*slotOf(l.phrases[:], phraseKey(start, word)))
	}
	return 0
}

func (l *Lexicon) mayHaveStem(word string) bool {
	if len(word) < 4 {
		return false
	}
	bit := stemStart(word)
	return l.stemStarts[bit/64]>>(bit%64)&1 != 0 || word[0]|word[1]|word[2]|word[3] >= utf8.RuneSelf
}

// stems returns the two longest stems that word starts with, or zeros.
func (l *Lexicon) stems(word string) (longest, shorter id) {
	var hash uint64
	for i, r := range word {
		if i > 48 {
			break
		}
		hash = hash*base + uint64(fold(r))
		if found := l.find(stemKey(hash)); found != 0 {
			longest, shorter = found, longest
		}
	}
	return longest, shorter
}
