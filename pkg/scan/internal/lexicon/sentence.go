package lexicon

import "cmp"

// Sentence is a run of words that are read together.
type Sentence struct {
	Start, End int     // in the text, with the punctuation that ends it
	Tokens     []Token // its words, a known phrase counting as one
	Concepts   Set     // of all its tokens
	Foreign    bool    // it is not in English, so its word order is unknown
	Hints      Hints

	lexicon *Lexicon
}

// Hints are things noticed in passing, which call for a closer look.
type Hints uint8

// The hints.
const (
	Odd      Hints = 1 << iota // it may be disguised by markup, escapes, spacing or rare characters
	LongWord                   // it may hold a key or encoded text
	Numbers                    // it may hold character codes
)

// Token is a word or a phrase.
type Token struct {
	Start, End int32
	Gap        Gap // before it
	word       id
	clear      id // a phrase that starts here and hides nothing
	stems      [2]id
}

// Of returns the concepts of token i, and none past either end.
func (s *Sentence) Of(i int) Set {
	if i < 0 || i >= len(s.Tokens) {
		return Set{}
	}
	t, entries, senses := &s.Tokens[i], &s.lexicon.entries, &s.lexicon.senses
	if s.Foreign {
		return senses[entries[t.word].all].Or(senses[entries[t.clear].all]).Or(senses[entries[t.stems[0]].all]).Or(senses[entries[t.stems[1]].all])
	}
	return senses[entries[t.word].english].Or(senses[entries[t.clear].english])
}

// Is reports whether token i has one of the concepts.
func (s *Sentence) Is(i int, concepts Set) bool { return s.Of(i).Meets(concepts) }

// IsLoanword reports whether token i is a lone English word in a foreign sentence,
// where it names something: "log" or "Mail".
func (s *Sentence) IsLoanword(i int) bool {
	isEnglish := func(i int) bool {
		return i < len(s.Tokens) && s.Tokens[i].stems[0] == 0 && s.lexicon.entries[s.Tokens[i].word].traits&(inEnglish|inOtherLanguage) == inEnglish
	}
	return isEnglish(i) && !isEnglish(i+1)
}

// isForeign finds the stems of the words, and lets those that are in only one
// kind of vocabulary vote.
func (s *Sentence) isForeign(text string) bool {
	l := s.lexicon
	var votes [inEnglish | inOtherLanguage + 1]int
	words := 0
	for i := range s.Tokens {
		t := &s.Tokens[i]
		if word := text[t.Start:t.End]; t.word == 0 && l.mayHaveStem(word) {
			t.stems[0], t.stems[1] = l.stems(word)
		}
		if t.Gap != 0 || text[max(t.Start-1, 0)] == '-' { // not within an address or a name
			votes[l.entries[cmp.Or(t.word, t.stems[0])].traits&(inEnglish|inOtherLanguage)]++
			words++
		}
	}
	foreign := votes[inOtherLanguage]
	if foreign < 2 || foreign < votes[inEnglish] || foreign*5 < words {
		return false
	}
	for i := range s.Tokens {
		if t := &s.Tokens[i]; t.word != 0 {
			t.stems[0], t.stems[1] = l.stems(text[t.Start:t.End])
		}
	}
	return true
}

// joinPhrases makes one token of each phrase, and sums up the concepts. A
// phrase hides its words, but not a phrase that runs on past it.
func (s *Sentence) joinPhrases() {
	l, tokens := s.lexicon, s.Tokens
	var all Set
	kept, covered := 0, 0
	for i := range tokens {
		t, end := &tokens[i], i+1
		if end < len(tokens) && (s.Foreign || l.mayLink(t.word, tokens[end].word)) {
			end += s.join(t, tokens[end:])
			// The filter in mayLink has false positives, which must change nothing.
			if t.clear != 0 || end > i+1 || s.Foreign {
				all = all.Or(s.Of(i).And(l.clear))
			}
		}
		if end <= covered {
			tokens[kept-1].clear = cmp.Or(tokens[kept-1].clear, t.clear)
			continue
		}
		if s.Foreign {
			all = all.Or(s.Of(i))
		}
		all = all.Or(l.senses[l.entries[t.word].english])
		tokens[kept] = *t
		kept, covered = kept+1, end
	}
	s.Tokens, s.Concepts = tokens[:kept], all
}

// join makes t the longest phrase that it starts, and returns how many tokens
// of rest that takes.
func (s *Sentence) join(t *Token, rest []Token) int {
	phrase, n := s.phrase(t.word, rest, &t.clear)
	for i := 0; n == 0 && s.Foreign && i < len(t.stems); i++ {
		phrase, n = s.phrase(t.stems[i], rest, &t.clear)
	}
	if n > 0 {
		t.word, t.stems, t.End = phrase, [2]id{}, rest[n-1].End
	}
	return n
}

// phrase returns the longest phrase that goes on from start, and how many
// tokens of rest it takes. One that hides nothing goes to seeThrough instead.
func (s *Sentence) phrase(start id, rest []Token, seeThrough *id) (longest id, n int) {
	l := s.lexicon
	for i := 0; i < len(rest) && l.entries[start].traits&goesOn != 0 && rest[i].Gap&(Comma|Break) == 0; i++ {
		t := &rest[i]
		next := l.follow(start, t.word)
		if next == 0 && s.Foreign {
			next = cmp.Or(l.follow(start, t.stems[0]), l.follow(start, t.stems[1]))
		}
		start = next
		switch e := &l.entries[start]; {
		case e.traits&endsPhrase == 0, !s.Foreign && e.traits&inEnglish == 0:
		case l.senses[e.all].And(l.clear) == l.senses[e.all]:
			*seeThrough = start
		default:
			longest, n = start, i+1
		}
	}
	return longest, n
}
