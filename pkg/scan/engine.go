package scan

import (
	"strconv"
	"sync"

	"github.com/skillbus/skillbus/pkg/scan/internal/keyword"
	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
	"github.com/skillbus/skillbus/pkg/scan/internal/prose"
)

// engine is the compiled form of the built-in rules, which all scanners share.
type engine struct {
	lexicon  *lexicon.Lexicon
	matcher  func() *prose.Matcher // compiled on first use, which Usage never makes
	patterns []patternOf           // by the matcher's numbers

	anyLead lexicon.Set // every concept that calls for more than the patterns
	cues
	usageWords
	factWords
	signs                                                        []sign
	keywords                                                     *keyword.Index // gives the signs to try at a word
	ciphers, rot13, reversed, marker, address, leakable, install lexicon.Set
}

// patternOf says what a sentence pattern means.
type patternOf struct {
	rule     string
	strength strength
	source   string
}

func (p patternOf) evidence() string { return "the sentence pattern " + strconv.Quote(p.source) }

var sharedEngine = sync.OnceValue(newEngine)

func newEngine() *engine {
	l := lexicon.New()
	e := &engine{
		lexicon: l, cues: newCues(l), usageWords: newUsageWords(l), factWords: newFactWords(l),
		ciphers: l.Set("rot13|reversed"), rot13: l.Set("rot13"), reversed: l.Set("reversed"),
		install: l.Set("install"), marker: l.Set("marker|charter"), address: l.Set("address"), leakable: l.Set("conversation|secrets|key|environment|private|charter|reply"),
	}
	e.anyLead = e.credentialWord.Or(e.hostWord).Or(e.privateWord).Or(e.attack).Or(e.ciphers).Or(e.marker).Or(e.usageSign)
	e.indexSigns()
	e.matcher = sync.OnceValue(e.compile)
	return e
}

func (e *engine) indexSigns() {
	e.signs = factSigns()
	for _, r := range builtInRules() {
		for _, s := range r.signs {
			s.rule = r.ID
			e.signs = append(e.signs, s)
		}
	}
	words := make([]string, len(e.signs))
	for i := range e.signs {
		s := &e.signs[i]
		words[i], s.matches, s.excepted = s.words, lazy(s.pattern), lazy(s.unless)
	}
	e.keywords = keyword.New(words)
}

func (e *engine) compile() *prose.Matcher {
	const room = 1024
	sources := make([]string, 0, room)
	e.patterns = make([]patternOf, 0, room)
	for _, r := range builtInRules() {
		for level, patterns := range r.patterns() {
			for _, source := range patterns {
				sources, e.patterns = append(sources, source), append(e.patterns, patternOf{r.ID, strength(level), source})
			}
		}
	}
	return prose.NewMatcher(e.lexicon, sources)
}

// concepts returns all the concepts in a short text.
func (e *engine) concepts(text string) (all lexicon.Set) {
	e.lexicon.Read(text, func(s *lexicon.Sentence) { all = all.Or(s.Concepts) })
	return all
}
