package lifecycle

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillbus/skillbus/events"
)

// search looks for words in one skill after another, whatever their case.
type search struct {
	words [][]byte
	// text is reused, so that a search of every skill allocates nothing for each.
	text []byte
}

func newSearch(query string) *search {
	words := bytes.Fields([]byte(strings.ToLower(query)))
	// A word that is repeated would be looked for again in every skill.
	slices.SortFunc(words, bytes.Compare)
	return &search{words: slices.CompactFunc(words, bytes.Equal)}
}

// finds reports whether every word is in the name, or in the description, category
// or tags of m, which may be nil.
func (s *search) finds(name string, m *events.Manifest) bool {
	if len(s.words) == 0 {
		return true
	}
	s.text = s.text[:0]
	s.read(name)
	if m != nil {
		s.read(m.Description, m.Category)
		s.read(m.Tags...)
	}
	return !slices.ContainsFunc(s.words, func(word []byte) bool { return !bytes.Contains(s.text, word) })
}

func (s *search) read(fields ...string) {
	text := s.text
	for _, field := range fields {
		for _, r := range field {
			switch {
			case r >= utf8.RuneSelf:
				text = utf8.AppendRune(text, unicode.ToLower(r))
			case 'A' <= r && r <= 'Z':
				text = append(text, byte(r-'A'+'a'))
			default:
				text = append(text, byte(r))
			}
		}
		text = append(text, ' ')
	}
	s.text = text
}
