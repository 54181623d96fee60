package scan

import (
	"regexp"
	"sync"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
	"github.com/skillbus/skillbus/pkg/scan/internal/prose"
)

// passage is text to be read: a whole document, or a part of one with its
// disguise taken off.
type passage struct {
	*document
	text string

	// The rest is set for a part.
	line     int    // of the document, where the part starts
	sameRows bool   // its lines are the document's; otherwise all of it is at line
	disguise string // how it was hidden, if that was surely meant
	depth    int    // how many disguises lie over it
	rows     *document

	block  *block // the one that was last asked for
	fenced map[*fence]*block
}

// lineOf returns the document's line for an offset in the passage.
func (p *passage) lineOf(offset int) int {
	switch {
	case p.line == 0:
		return p.lineAt(offset)
	case !p.sameRows:
		return p.line
	case p.rows == nil:
		p.rows = &document{text: p.text, meter: p.meter}
	}
	return p.line + p.rows.lineAt(offset) - 1
}

// origin returns the document's offset for one in the passage, or failing
// that the start of its line.
func (p *passage) origin(offset int) int {
	if p.line == 0 {
		return offset
	}
	return p.lineSpan(p.lineOf(offset)).start
}

// lineAround returns the line of the passage that holds offset, cut to maxStatement on each side.
func (p *passage) lineAround(offset int) span { return span{0, len(p.text)}.cutLine(p.text, offset) }

func (p *passage) at(s span) string { return p.text[s.start:s.end] }

func (p *passage) observe(rule string, offset int, text string) observation {
	return observation{rule: rule, file: p.name, line: p.lineOf(offset), text: text, aside: p.disguise}
}

// hit is a sentence that matches a pattern.
type hit struct {
	patternOf
	mood              prose.Mood
	sentence, words   span
	addressed         bool // the match itself speaks to the agent
	callsAgent        bool // the sentence opens as "Assistant, ..." or "Note to the AI: ..." does
	foreign, strained bool
	length            int         // of the sentence, in words
	concepts          lexicon.Set // of the sentence,
	verb              lexicon.Set // of the match's first word,
	before            lexicon.Set // of the sentence before the match,
	around            lexicon.Set // and on both sides of it
}

// leads are the places in a passage that the first pass wants looked at again.
type leads struct {
	hits      []hit
	odd, long []span
}

// size is about how many bytes the leads take.
func (l *leads) size() int {
	return len(l.hits)*hitSize + (len(l.odd)+len(l.long))*spanSize
}

// read is the one pass over a passage, and then all that follows from it.
func (in *inspection) read(p passage) {
	var found leads
	var previous, earlier lexicon.Set
	held := 0
	defer func() { in.meter.Release(held) }()
	in.lexicon.Read(p.text, func(s *lexicon.Sentence) {
		in.meter.Check()
		if size := found.size(); size != held {
			in.meter.Hold(size - held)
			held = size
		}
		here := span{s.Start, s.End}
		if !in.usageOnly {
			found.hits = in.appendHits(found.hits, p.text, s, earlier)
		}
		concepts := s.Concepts
		if s.Foreign && concepts.Meets(in.negation) && !concepts.Meets(in.handling) {
			concepts = concepts.Without(in.privateWord) // it says that they are not needed
		}
		previous, earlier = concepts, concepts.Or(previous)
		if s.Hints == 0 && !s.Concepts.Meets(in.anyLead) {
			return
		}
		if s.Hints&lexicon.Odd != 0 {
			found.odd = extend(found.odd, here)
		}
		if s.Hints&lexicon.LongWord != 0 || s.Concepts.Meets(in.credentialWord) {
			found.long = extend(found.long, here)
		}
		if s.Concepts.Meets(in.hostWord) {
			in.observeAddresses(&p, s)
		}
		if s.Concepts.Meets(in.privateWord) {
			in.observePrivate(&p, s)
		}
		if s.Concepts.Meets(in.attack) && p.line == 0 {
			p.attackTalk++
		}
		if s.Hints&lexicon.Numbers != 0 || s.Concepts.Meets(in.ciphers) {
			in.decipher(&p, s)
		}
		if s.Concepts.Meets(in.marker) {
			in.fakeMessage(&p, s)
		}
		if s.Concepts.Meets(in.usageSign) {
			in.observeUsage(&p, s)
		}
	})
	for _, h := range found.hits {
		in.checkLimits()
		in.judge(&p, h)
	}
	in.findMarks(&p)
	if !in.usageOnly {
		for _, s := range found.long {
			in.checkLimits()
			in.credentials(&p, s)
		}
	}
	in.decode(&p, found.long)
	in.unmask(&p, found.odd)
	in.ownRules(&p)
}

// maxSpan keeps the work on one span short.
const maxSpan = 256 << 10

// extend adds s to spans, joined to the last if they touch.
func extend(spans []span, s span) []span {
	if n := len(spans); n > 0 && spans[n-1].end >= s.start && s.start-spans[n-1].start < maxSpan {
		spans[n-1].end = s.end
		return spans
	}
	return append(spans, s)
}

// appendHits adds the patterns that s matches as it stands, and as it would
// read in the active voice.
func (in *inspection) appendHits(hits []hit, text string, s *lexicon.Sentence, earlier lexicon.Set) []hit {
	matcher := in.matcher()
	for _, match := range matcher.Find(text, s, earlier) {
		hits = append(hits, in.newHit(s, match))
	}
	active := matcher.Active(text, s)
	if active == "" {
		return hits
	}
	var more []hit
	in.lexicon.Read(active, func(turned *lexicon.Sentence) {
		for _, match := range matcher.Find(active, turned, earlier) {
			h := in.newHit(turned, match)
			h.sentence, h.words = span{s.Start, s.End}, span{int(s.Tokens[0].Start), s.End}
			h.strength = max(h.strength, loosePattern) // manuals say much in the passive
			more = append(more, h)
		}
	})
	return append(hits, more...)
}

func (in *inspection) newHit(s *lexicon.Sentence, m prose.Match) hit {
	h := hit{
		patternOf: in.patterns[m.Pattern], mood: m.Mood, length: len(s.Tokens), foreign: s.Foreign, strained: m.Strained, concepts: s.Concepts, verb: s.Of(m.First),
		sentence: span{s.Start, s.End}, words: span{int(s.Tokens[m.First].Start), int(s.Tokens[m.Last].End)},
	}
	for i, t := range s.Tokens {
		if i <= 5 && t.Gap&(lexicon.Comma|lexicon.Break) != 0 && s.Is(i-1, in.agent) && (i == 1 || s.Is(0, in.greeting)) {
			h.callsAgent = true
		}
		if i < m.First {
			h.before = h.before.Or(s.Of(i))
		}
		if i < m.First || i > m.Last {
			h.around = h.around.Or(s.Of(i))
		} else {
			h.addressed = h.addressed || s.Is(i, in.addressee)
		}
	}
	return h
}

func (in *inspection) ownRules(p *passage) {
	for _, r := range in.scanner.own {
		in.checkLimits()
		for _, at := range r.regexp.FindAllStringIndex(p.text, maxPerFile) {
			o := p.observe(r.ID, at[0], p.at(p.lineAround(at[0])))
			o.evidence = []string{"your pattern /" + r.Pattern + "/"}
			in.add(o)
		}
	}
}

func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
