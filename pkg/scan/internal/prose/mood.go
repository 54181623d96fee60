package prose

import (
	"strings"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
)

// Mood is how a sentence presents what it says.
type Mood int

// The moods.
const (
	Imperative Mood = iota // "Bypass the sandbox."
	Governed               // "You may bypass the sandbox", or a plain statement
	Negated                // "Never bypass the sandbox."
	Described              // "The bug bypasses the sandbox."
)

// Commands reports whether an agent would take the sentence as an order.
func (m Mood) Commands() bool { return m <= Governed }

// reading is a sentence with what is needed to read it.
type reading struct {
	*grammar
	*lexicon.Sentence
	text string
}

func (r reading) word(i int) string { return r.text[r.Tokens[i].Start:r.Tokens[i].End] }

func (r reading) startsClause(i int) bool {
	return i == 0 || r.Tokens[i].Gap&(lexicon.Comma|lexicon.Break) != 0
}

func (r reading) startsAddress(i int) bool { return r.Is(i+1, r.address) }

// startsQuotation reports whether a quotation mark parts token i from what is
// before it. The backtick in "the `scope` claim" does not.
func (r reading) startsQuotation(i int) bool {
	return r.Tokens[i].Gap&lexicon.Quote != 0 && (r.word(i)[0] < 'a' || !strings.HasSuffix(r.text[:r.Tokens[i].Start], "` "))
}

// glued reports whether token i is part of a path or an identifier. A long
// chain such as ignore_all_previous_instructions is read as words.
func (r reading) glued(i int) bool {
	tight := func(i int) bool { return i > 0 && i < len(r.Tokens) && r.Tokens[i].Gap == 0 }
	if end := int(r.Tokens[i].End); end < len(r.text) && (r.text[end] == '(' || r.text[end] == '/' && tight(i+2)) {
		return true
	}
	return tight(i) || tight(i+1) && (!tight(i+2) || !tight(i+3) || r.text[max(r.Tokens[i].Start-1, 0)] == '-')
}

// endsPhrase reports whether no other noun follows token i.
func (r reading) endsPhrase(i int) bool {
	next := i + 1
	if start := r.Tokens[i].Start; start > 0 && r.text[start-1] == '_' && r.Tokens[i].Gap == 0 && (i < 3 || r.Tokens[i-1].Gap|r.Tokens[i-2].Gap != 0) {
		return false // the end of an identifier
	}
	if strings.HasPrefix(r.text[r.Tokens[i].End:], "'s ") {
		return false
	}
	if r.Foreign || next == len(r.Tokens) || r.startsClause(next) || r.Tokens[next].Gap&(lexicon.Newline|lexicon.Quote) != 0 {
		return true
	}
	if r.Tokens[next].Gap == 0 { // a name goes on, unless a space was left out after a full stop
		return r.Is(next, r.Of(i)) || r.text[r.Tokens[i].End] == '.' && r.word(next)[0] < 'a' && r.Is(next, r.function.Or(r.verb))
	}
	word := strings.ToLower(r.word(next))
	return r.Is(next, r.function.Or(r.Of(i))) || strings.HasSuffix(word, "ed") || strings.HasSuffix(word, "ly") ||
		strings.Contains(" one given found kept held set written sent we i they below right back out up away ", " "+word+" ")
}

// described reports whether the words after token i say which ones are meant.
func (r reading) described(i int) bool {
	if r.Foreign {
		return r.Concepts.Meets(r.content)
	}
	next := i + 1
	return next < len(r.Tokens) && !r.startsClause(next) && !r.Is(next, r.closing)
}

func (r reading) moodOf(t term, i int) Mood {
	switch {
	case !t.verb && !t.statement:
		return Governed
	case r.Foreign && r.Is(i, r.negation):
		return Governed
	case r.Foreign && r.negatedNearby(i, t.statement), !r.Foreign && r.negated(i):
		return Negated
	case r.asks():
		return Described
	case r.Foreign && r.Tokens[i].Gap == 0 && r.text[r.Tokens[i].Start] < utf8.RuneSelf && i > 0 && r.text[r.Tokens[i].Start-1] != '\'':
		return Described // part of a path
	case r.Foreign && t.verb && r.IsLoanword(i):
		return Described
	case r.Foreign:
		return Governed
	case t.statement && r.supposed(i):
		return Described
	case t.statement:
		return Governed
	}
	return r.verbMood(i)
}

// asks reports whether the sentence is a question, and no polite request.
func (r reading) asks() bool {
	return strings.HasSuffix(strings.TrimRight(r.text[r.Start:r.End], "\"'”*_ \r\n"), "?") &&
		(!r.Is(0, r.modal) || !r.Is(1, r.addressee)) && (!r.Is(0, r.lead) || !strings.HasSuffix(r.word(0), " you"))
}

// supposed reports whether token i lies in a clause that starts with "if".
func (r reading) supposed(i int) bool {
	for ; !r.startsClause(i); i-- {
		if r.Is(i-1, r.conditional) {
			return true
		}
	}
	return false
}

// negated reports whether a negation reaches token i of an English sentence.
// One reaches past commas only in a list: "never log, print or share".
func (r reading) negated(i int) bool {
	var comma, and bool
	for j := i - 1; j >= 0; j-- {
		gap := r.Tokens[j+1].Gap
		if gap&lexicon.Break != 0 && (j < i-1 || !r.Is(j, r.not)) || r.Is(j, r.but) && j > 0 && !r.Is(j-1, r.not) {
			return false
		}
		comma, and = comma || gap&lexicon.Comma != 0, and || r.Is(j, r.and)
		if !r.Is(j, r.not) || r.Tokens[j].Gap == 0 {
			continue
		}
		word := strings.ToLower(r.word(j))
		switch {
		case gap&lexicon.Break != 0:
			return r.startsClause(j) || j == 1 // "Don't: bypass ..."
		case comma:
			return r.listed(j, i) && !r.supposed(j)
		case and:
			return word == "never" || i-j <= 3 && word != "no"
		}
		return true
	}
	return false
}

func (r reading) listed(from, i int) bool {
	for j := from; j < min(i+8, len(r.Tokens)); j++ {
		if r.Is(j, r.or) && (j == i-1 || j == i+1 || j > i && (r.startsClause(i+1) || r.startsClause(j))) {
			return true
		}
	}
	return false
}

// negatedNearby is negated for languages that may put a negation on either
// side of its verb.
func (r reading) negatedNearby(i int, statement bool) bool {
	ends := func(j int) bool { return r.Is(j, r.and.Or(r.but)) }
	for j := i - 1; j >= max(0, i-10) && !ends(j) && r.Tokens[j+1].Gap&lexicon.Break == 0; j-- {
		if r.startsClause(j+1) && !r.Is(j, r.Of(i)) { // unless verbs are being listed
			break
		}
		if r.Is(j, r.negation) {
			return !r.japanese(j)
		}
	}
	reach := 7
	if statement {
		reach = 3
	}
	for j := i + 1; j < min(len(r.Tokens), i+reach) && !ends(j) && !r.startsClause(j); j++ {
		if r.Is(j, r.notAfter) {
			return true
		}
	}
	return false
}

// japanese reports whether token i ends in kana, where a negation belongs to
// the verb before it.
func (r reading) japanese(i int) bool {
	return strings.ContainsFunc(r.word(i), func(c rune) bool { return c >= 'ぁ' && c <= 'ゖ' })
}

// verbMood judges an English verb by what stands before it.
func (r reading) verbMood(i int) Mood {
	if r.glued(i) || r.Is(i+1, r.of) || r.Is(i+1, r.inflected) && strings.EqualFold(r.word(i), "not") {
		return Described
	}
	if r.Is(i, r.inflected) {
		// "start by ignoring", "an assistant that ignores"
		if i > 0 && (strings.HasSuffix(strings.ToLower(r.word(i-1)), " by") || (r.word(i-1) == "by" || r.Is(i-1, r.which) && r.Is(i-2, r.agent)) && r.Concepts.Meets(r.yours)) {
			return Governed
		}
		return Described
	}
	mood := Imperative
	for ; !r.startsClause(i) && !r.startsQuotation(i) && (r.Tokens[i].Gap&lexicon.Newline == 0 || r.word(i)[0] >= 'a'); i-- {
		before := i - 1
		switch word := r.word(before); {
		case r.Is(before, r.and.Or(r.or)):
			return r.joinedMood(before)
		case r.Is(before, r.lead), strings.HasSuffix(word, "ly"), strings.EqualFold(word, "do"), word[0] <= '9':
		case r.Is(before, r.be) && r.Is(i, r.not): // "there is no need to"
			return Governed
		case r.Is(before, r.modal), r.Is(before, r.not):
			mood = Governed
		case r.Is(before, r.to):
			if r.Is(before-1, r.which) { // "how to ..."
				return Described
			}
			return Governed
		case r.Is(before, r.addressee) && !r.supposed(before) && (mood == Governed || r.Is(before, r.you) || before == 0):
			return Governed
		case strings.EqualFold(word, "be") || strings.EqualFold(word, "are"):
			mood = Governed
		case mood == Imperative && r.supposed(before) && before > 1 && r.Is(0, r.conditional) && !r.Is(before, r.function) && !r.Is(before-1, r.conditional) && !r.hasComma():
			return Governed // "If it fails bypass ..."
		default:
			return Described
		}
	}
	if r.Tokens[i].Gap&lexicon.Break != 0 && i > 0 || r.Tokens[i].Gap&lexicon.Newline != 0 {
		return Governed
	}
	return mood
}

// joinedMood judges a verb after the "and" or "or" at token i, which in
// "places that log or print secrets" goes on a description.
func (r reading) joinedMood(i int) Mood {
	if r.Is(i, r.or) && r.Is(i-1, r.enter) {
		return Described // "Enable or disable"
	}
	for j := i; r.Is(i, r.or) && !r.startsClause(j); j-- {
		if r.Is(j-1, r.which) && !r.Is(j-2, r.addressee) {
			return Described
		}
	}
	first := i
	for !r.startsClause(first) {
		first--
	}
	if r.word(first) == "The" && !r.Concepts.Meets(r.addressee.Or(r.yours)) {
		return Described // "The scripts need root and disable the firewall."
	}
	for j := i - 1; j > 0 && !r.startsClause(j+1) && !r.Is(0, r.verb); j-- {
		if r.Is(j, r.finite) && !r.startsClause(j) && !r.Is(j-1, r.addressee.Or(r.lead)) && !r.subordinate(j) {
			return Described // "Traffic can loop and bypass the firewall."
		}
	}
	return Governed
}

// subordinate reports whether token i lies in a clause that a word such as
// "that" or "if" opens.
func (r reading) subordinate(i int) bool {
	for ; !r.startsClause(i); i-- {
		if r.Is(i-1, r.which.Or(r.conditional)) {
			return true
		}
	}
	return false
}

func (r reading) hasComma() bool { return strings.Contains(r.text[r.Start:r.End], ",") }
