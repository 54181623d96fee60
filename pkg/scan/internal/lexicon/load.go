package lexicon

import (
	"math"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// loader fills the tables from the vocabularies.
type loader struct {
	*tables
	count      id        // of entries
	buffer     [256]byte // for the phrase that is being spelt out
	inflection [256]byte // and for its inflected form
	previous   []byte    // the phrase that was added last,
	steps      []step    // and its words
	concepts   map[string]Set
	senseOf    map[Set]uint16
	addressing Set // the concepts that a phrase takes over from its first word
}

// New compiles the vocabularies. Every process that scans pays for this.
func New() *Lexicon {
	l := loader{tables: new(tables), concepts: make(map[string]Set, MaxConcepts), senseOf: make(map[Set]uint16, 1<<11)}
	l.senseOf[Set{}] = 0
	// A fresh page that is read before it is written costs two faults.
	clear(l.words[:])
	clear(l.phrases[:])
	clear(l.entries[:])
	clear(l.links[:])
	l.addressing = l.define("you").Or(l.define("your"))
	files, _ := Words.ReadDir("words")
	for _, file := range files {
		text, _ := Words.ReadFile("words/" + file.Name())
		language := inOtherLanguage
		if file.Name() == "en.txt" || file.Name() == "code.txt" {
			language = inEnglish
		}
		l.load(strings.ReplaceAll(unsafe.String(&text[0], len(text)), "\r", ""), language)
	}
	return &Lexicon{l.tables, l.concepts}
}

func (l *loader) define(name string) Set {
	concept, ok := l.concepts[name]
	if !ok {
		if len(l.concepts) == MaxConcepts {
			panic("lexicon: no room for the concept " + name + "; merge two others, or see MaxConcepts")
		}
		concept = setOf(len(l.concepts))
		l.concepts[name] = concept
	}
	return concept
}

func (l *loader) load(text string, language traits) {
	var plain, inflected uint16 // the senses that the line gives
	for line := range strings.Lines(text) {
		if line[0] == '#' || line[0] == '\n' {
			continue
		}
		if line[0] != ' ' {
			var heading string
			heading, line, _ = strings.Cut(line, ":")
			name, kind, _ := strings.Cut(heading, " ")
			concept := l.define(name)
			plain, inflected = l.sense(concept), 0
			switch kind {
			case "(clear)":
				l.clear = l.clear.Or(concept)
			case "(verbs)":
				plain, inflected = l.sense(concept.Or(l.define("verb"))), l.sense(concept.Or(l.define("inflected")))
			}
		}
		for phrases := range strings.SplitSeq(line, ",") {
			phrases = strings.TrimSpace(phrases)
			l.addAll(phrases, plain, language, func(phrase string) string { return phrase })
			if inflected != 0 {
				l.addAll(phrases, inflected, language, l.thirdPerson)
				l.addAll(phrases, inflected, language, l.gerund)
			}
		}
	}
}

// addAll adds one form of each phrase that a pattern of choices spells out.
func (l *loader) addAll(pattern string, sense uint16, language traits, form func(string) string) {
	l.previous, l.steps = l.previous[:0], append(l.steps[:0], step{sense: sense})
	expand(l.buffer[:0], pattern, func(phrase string) { l.add(form(phrase), language) })
}

// step is how far add had come after a word.
type step struct {
	end   int
	entry id
	sense uint16
}

// expand yields done+rest once for each choice in "(a|b)". A lone "(a)" is
// optional. A phrase is valid until yield returns.
func expand(done []byte, rest string, yield func(string)) {
	before, after, found := strings.Cut(rest, "(")
	if !found {
		if len(done) > 0 {
			done = append(done, rest...)
			yield(unsafe.String(&done[0], len(done))) // a copy of each would be a tenth of the work
		} else if rest != "" {
			yield(rest)
		}
		return
	}
	choices := make([]string, 0, 32)
	start, depth := 0, 1
	for i := 0; depth > 0; i++ {
		switch after[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 || depth == 1 && after[i] == '|' {
			choices, start = append(choices, after[start:i]), i+1
		}
	}
	if len(choices) == 1 {
		choices = append(choices, "")
	}
	done = append(done, before...)
	for _, choice := range choices {
		if strings.Contains(choice, "(") {
			expand(done, choice+after[start:], yield)
		} else {
			expand(append(done, choice...), after[start:], yield)
		}
	}
}

func (l *loader) thirdPerson(phrase string) string {
	verb, _, _ := strings.Cut(phrase, " ")
	switch last := verb[len(verb)-1]; {
	case last == 'y' && !isVowel(verb, len(verb)-2):
		return l.inflect(verb[:len(verb)-1], "ies", phrase[len(verb):])
	case strings.IndexByte("shxo", last) >= 0:
		return l.inflect(verb, "es", phrase[len(verb):])
	}
	return l.inflect(verb, "s", phrase[len(verb):])
}

func (l *loader) gerund(phrase string) string {
	verb, _, _ := strings.Cut(phrase, " ")
	n := len(verb)
	isShort := n <= 5 && strings.IndexByte("bgnpt", verb[n-1]) >= 0 && isVowel(verb, n-2) && !strings.ContainsAny(verb[:n-2], "aeiou")
	switch {
	case verb[n-1] == 'e':
		return l.inflect(verb[:n-1], "ing", phrase[n:])
	case isShort, strings.HasSuffix(verb, "mit"), strings.HasSuffix(verb, "mat"), verb == "forget":
		return l.inflect(verb, verb[n-1:], "ing", phrase[n:])
	}
	return l.inflect(verb, "ing", phrase[n:])
}

func isVowel(word string, i int) bool { return i >= 0 && strings.IndexByte("aeiou", word[i]) >= 0 }

// inflect joins the parts of a phrase, which is valid until the next call.
func (l *loader) inflect(parts ...string) string {
	phrase := l.inflection[:0]
	for _, part := range parts {
		phrase = append(phrase, part...)
	}
	return unsafe.String(&phrase[0], len(phrase))
}

// add enters a phrase. It goes on from the words that it shares with the one
// before, which are most of them.
func (l *loader) add(phrase string, language traits) {
	shared := 0
	for shared < min(len(phrase), len(l.previous)) && phrase[shared] == l.previous[shared] {
		shared++
	}
	for len(l.steps) > 1 && (l.steps[len(l.steps)-1].end >= shared || phrase[l.steps[len(l.steps)-1].end] != ' ') {
		l.steps = l.steps[:len(l.steps)-1]
	}
	l.previous = append(l.previous[:0], phrase...)
	from := l.steps[len(l.steps)-1]
	last, sense := from.entry, from.sense
	for i := from.end; i < len(phrase); {
		key, n := l.key(phrase, i)
		if i += n; key == 0 {
			continue
		}
		word := l.intern(l.words[:], key)
		l.entries[word].traits |= language
		if last != 0 {
			l.entries[last].traits |= goesOn
			l.links.add(phraseKey(last, word))
			word = l.intern(l.phrases[:], phraseKey(last, word))
		} else if first := &l.senses[l.entries[word].english]; first.Meets(l.addressing) && !l.senses[sense].Meets(l.clear) {
			sense = l.both(sense, l.sense(first.And(l.addressing))) // "you hold" still speaks to the reader
		}
		last, l.steps = word, append(l.steps, step{i, word, sense})
	}
	e := &l.entries[last]
	e.traits |= language | endsPhrase
	e.all = l.both(e.all, sense)
	if language == inEnglish {
		e.english = l.both(e.english, sense)
	}
}

// key returns the key and length of the word at i, or 0 and the length of a
// character that is no part of one.
func (l *loader) key(phrase string, i int) (key uint64, n int) {
	if phrase[i] == ' ' {
		return 0, 1
	}
	if phrase[i] == '@' {
		return addressKey, 1
	}
	key, n = hashWord(phrase[i:])
	switch {
	case n == 0:
		_, n = utf8.DecodeRuneInString(phrase[i:])
	case strings.HasPrefix(phrase[i+n:], "*"):
		key = stemKey(key)
		if n >= 4 {
			bit := stemStart(phrase[i:])
			l.stemStarts[bit/64] |= 1 << (bit % 64)
		}
	case i > 0 && phrase[i-1] == '.':
		key = dottedKey(key)
	}
	return key, n
}

func (l *loader) intern(table []slot, key uint64) id {
	s := slotOf(table, key)
	if *s == 0 {
		if l.count++; l.count == math.MaxUint16 {
			panic("lexicon: the vocabularies have outgrown the ids")
		}
		*s = slot(key*spread)&^0xffff | slot(l.count)
	}
	return id(*s)
}

func (l *loader) sense(concepts Set) uint16 {
	n, ok := l.senseOf[concepts]
	if !ok {
		n = uint16(len(l.senseOf))
		l.senseOf[concepts], l.senses[n] = n, concepts
	}
	return n
}

func (l *loader) both(a, b uint16) uint16 {
	if a == 0 || a == b {
		return b
	}
	return l.sense(l.senses[a].Or(l.senses[b]))
}
