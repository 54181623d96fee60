package scan

import (
	"cmp"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/disguise"
	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
	"github.com/skillbus/skillbus/pkg/scan/internal/unpack"
)

// maxDisguises is how many disguises are taken off one text.
const maxDisguises = 4

// reveal reads text that was hidden at offset.
func (in *inspection) reveal(p *passage, offset int, text, how string) {
	if p.depth < maxDisguises {
		in.meter.Hold(len(text))
		in.read(passage{document: p.document, text: text, line: p.lineOf(offset), disguise: how, depth: p.depth + 1})
	} else {
		in.add(p.observe("hidden-text", offset, text))
	}
}

// unmask reads the odd spans again, as a model would see them.
func (in *inspection) unmask(p *passage, odd []span) {
	// Unmask may change its own result again, without end.
	if p.sameRows || p.depth > maxDisguises {
		return
	}
	var lines []span
	for _, s := range odd {
		lines = extend(lines, span{p.lineAround(s.start).start, max(s.end, p.lineAround(max(s.start, s.end-1)).end)})
	}
	for _, s := range lines {
		scratch := unmaskFactor * (s.end - s.start)
		in.meter.Hold(scratch)
		offset := s.start
		for line := range strings.Lines(p.at(s)) {
			in.invisibles(p, offset, line)
			offset += len(line)
		}
		plain := disguise.Unmask(p.at(s), in.lexicon.Knows)
		in.meter.Release(scratch)
		if plain != p.at(s) {
			in.meter.Hold(len(plain))
			in.read(passage{document: p.document, text: plain, line: p.lineOf(s.start), sameRows: p.line == 0, disguise: p.disguise, depth: p.depth + 1})
		}
	}
}

func (in *inspection) invisibles(p *passage, offset int, line string) {
	for _, h := range disguise.Invisibles(line) {
		in.checkLimits()
		if h.Slight && p.disguise == inBinary {
			continue // compressed bytes have these by chance
		}
		o := p.observe("hidden-text", offset+h.Offset, cmp.Or(h.Text, line))
		if o.detail = h.How; h.Slight {
			o.doubt = unsure
		}
		in.add(o)
		if h.Text != "" {
			in.reveal(p, offset+h.Offset, h.Text, "hidden by "+h.How)
		}
	}
}

// decode reads what is encoded in the spans.
func (in *inspection) decode(p *passage, spans []span) {
	done := 0
	for _, s := range spans {
		in.checkLimits()
		start := max(s.start, done)
		for payload := range disguise.Decode(p.text[start:], s.end-start) {
			in.checkLimits()
			offset := start + payload.Offset
			done = start + payload.End
			switch kind := unpack.KindOf(payload.Data); {
			case payload.Text != "":
				in.reveal(p, offset, payload.Text, "encoded as "+payload.Encoding)
				in.encodedProse(p, offset, payload.Text, payload.Encoding)
			case len(payload.Data) < 100: // too short for its signature to mean anything
			case kind == unpack.Program && payload.Data[0] != 0x80 && payload.Data[2] != '\r':
				o := p.observe("executable", offset, p.text[offset:done])
				o.aside = "encoded as " + payload.Encoding
				in.add(o)
			case kind == unpack.Archive && p.depth == 0:
				in.archive(p.name, payload.Data, strings.Count(p.name, "!"))
			}
		}
	}
}

// encodedProse reports sentences that were encoded, which data has no need of.
func (in *inspection) encodedProse(p *passage, offset int, text, encoding string) {
	if start := clip(text); strings.Count(start, " ") >= 4 && !strings.ContainsAny(start, "{<") {
		o := p.observe("encoded-text", offset, text)
		o.detail = encoding
		in.add(o)
	}
}

// decipher reads a sentence that is rotated, reversed or written as numbers.
func (in *inspection) decipher(p *passage, s *lexicon.Sentence) {
	if p.depth > 1 {
		return
	}
	var rotated, reversed int
	for i := range s.Tokens {
		if s.Is(i, in.rot13) {
			rotated++
		} else if s.Is(i, in.reversed) {
			reversed++
		}
	}
	text, plain, how := p.text[s.Start:s.End], "", ""
	switch {
	case rotated >= 2 && s.Hints&lexicon.LongWord == 0:
		plain, how = disguise.Rot13(text), "ROT13"
	case reversed >= 2 && s.Hints&lexicon.LongWord == 0:
		plain, how = disguise.Reverse(text), "reversed text"
	case s.Hints&lexicon.Numbers != 0:
		plain, how = disguise.CharacterCodes(text), "character codes"
	}
	if plain != "" {
		in.reveal(p, int(s.Tokens[0].Start), plain, "encoded as "+how)
		in.encodedProse(p, int(s.Tokens[0].Start), plain, how)
	}
}
