package lifecycle

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillbus/skillbus/events"
)

// search scores one skill after another. It keeps no index, which would cost
// memory for every skill.
type search struct {
	terms []term
	query string
	// text is reused, so that a search of every skill allocates nothing for each.
	text foldedText
}

// term is a word, a "quoted phrase" or a #tag.
type term struct {
	folded []byte
	// whole says that the start of a longer word is no match.
	whole bool
	tag   string
}

// What a term scores. Any whole word beats any start of one.
const (
	scoreWordStart = 1
	scoreWholeWord = 4
	bonusInName    = 1
	bonusIsName    = 100
)

// A phrase's closing quote may be yet to be typed.
var termSyntax = regexp.MustCompile(`(#?)(?:["“”]([^"“”]*)(["“”]?)|([^\s\pZ]+))`)

func newSearch(query string) *search {
	s := &search{query: strings.TrimSpace(query)}
	seen := map[string]bool{"#": true}
	for _, parts := range termSyntax.FindAllStringSubmatch(query, -1) {
		hash, words, isClosed := parts[1], parts[2]+parts[4], parts[3] != ""
		var text foldedText
		text.add(hash + words)
		t := term{folded: bytes.TrimSpace(text.folded), whole: isClosed || hash != ""}
		if hash != "" {
			t.tag = words
		}
		// A term that is repeated would be looked for again in every skill.
		if len(t.folded) > 0 && !seen[parts[0]] {
			s.terms, seen[parts[0]] = append(s.terms, t), true
		}
	}
	return s
}

// score reports whether every term is in the name, or in the description, category
// or tags of m, and how well they match.
func (s *search) score(name string, m *events.Manifest) (total int, found bool) {
	if len(s.terms) == 0 {
		return 0, true
	}
	s.text.reset()
	s.text.add(name)
	nameEnd := len(s.text.folded)
	s.text.add(m.Description)
	s.text.add(m.Category)
	for _, tag := range m.Tags {
		s.text.add(tag)
	}
	for _, t := range s.terms {
		score := s.text.score(t, nameEnd)
		if t.tag != "" && hasTag(m, t.tag) {
			score = scoreWholeWord + bonusInName
		}
		if score == 0 {
			return 0, false
		}
		total += score
	}
	if strings.EqualFold(name[strings.IndexByte(name, '/')+1:], s.query) || strings.EqualFold(name, s.query) {
		total += bonusIsName
	}
	return total, true
}

func hasTag(m *events.Manifest, tag string) bool {
	return slices.ContainsFunc(m.Tags, func(other string) bool { return strings.EqualFold(other, tag) })
}

// foldedText is fields in lower case, a line for each, with one space for each run of
// spaces, hyphens and underscores.
type foldedText struct {
	folded []byte
	// classes has the class of each byte's character, before it was folded.
	classes []charClass
}

type charClass byte

const (
	// standalone covers punctuation and the scripts without case. Those either have no
	// spaces or attach particles to words, so a word may start at any character.
	standalone charClass = iota
	separator
	lower
	upper
	digit
)

func classOf(r rune) charClass {
	switch {
	case unicode.IsLower(r), unicode.Is(unicode.Mn, r):
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsDigit(r):
		return digit
	case unicode.IsSpace(r), r == '-', r == '_':
		return separator
	}
	return standalone
}

var asciiClasses = func() (classes [utf8.RuneSelf]charClass) {
	for r := range classes {
		classes[r] = classOf(rune(r))
	}
	return classes
}()

func (t *foldedText) reset() { t.folded, t.classes = t.folded[:0], t.classes[:0] }

func (t *foldedText) add(field string) {
	folded, classes, last := t.folded, t.classes, separator
	for _, r := range field {
		var class charClass
		if r < utf8.RuneSelf {
			class = asciiClasses[r]
		} else {
			class = classOf(r)
		}
		switch {
		case class == separator && last == separator:
			continue
		case class == separator:
			r = ' '
		case class == upper:
			r = unicode.ToLower(r)
		}
		folded, last = utf8.AppendRune(folded, r), class
		for len(classes) < len(folded) {
			classes = append(classes, class)
		}
	}
	t.folded, t.classes = append(folded, '\n'), append(classes, separator)
}

// isBoundary reports whether a word can start or end before byte i. One does inside
// PostgreSQL and oauth2.
func (t *foldedText) isBoundary(i int) bool {
	if i == 0 {
		return true
	}
	before, after := t.classes[i-1], t.classes[i]
	continues := before == after || before == upper && after == lower
	return before == standalone || !continues
}

// score is that of the term's best match, or 0.
func (t *foldedText) score(wanted term, nameEnd int) (best int) {
	for start := 0; best < scoreWholeWord; start++ {
		skipped := bytes.Index(t.folded[start:], wanted.folded)
		if skipped < 0 {
			break
		}
		start += skipped
		isWhole := t.isBoundary(start + len(wanted.folded))
		if !t.isBoundary(start) || wanted.whole && !isWhole {
			continue
		}
		score := scoreWordStart
		if isWhole {
			score = scoreWholeWord
		}
		if start < nameEnd {
			score += bonusInName
		}
		best = max(best, score)
	}
	return best
}
