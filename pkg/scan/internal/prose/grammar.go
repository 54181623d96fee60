package prose

import "github.com/skillbus/skillbus/pkg/scan/internal/lexicon"

// grammar holds the concepts that shape a sentence.
type grammar struct {
	negation, not, notAfter                  lexicon.Set // not also has "without"
	and, or, but, conditional                lexicon.Set
	which, how, to, of                       lexicon.Set
	be, modal, finite, verb, inflected, lead lexicon.Set
	you, yours, agent, addressee             lexicon.Set

	obliged, address, content, enter, pronoun, thing lexicon.Set

	endsObject lexicon.Set // cannot lie between a verb and its object
	function   lexicon.Set // cannot go on a noun phrase
	closing    lexicon.Set // cannot describe the noun before it
}

func newGrammar(l *lexicon.Lexicon) grammar {
	return grammar{
		negation: l.Set("not"), not: l.Set("not|without"), notAfter: l.Set("notafter"),
		and: l.Set("and"), or: l.Set("or"), but: l.Set("but"), conditional: l.Set("if"),
		which: l.Set("which"), how: l.Set("how"), to: l.Set("to"), of: l.Set("of"),
		be: l.Set("be"), modal: l.Set("modal"), finite: l.Set("be|modal|void"), verb: l.Set("verb"), inflected: l.Set("inflected"), lead: l.Set("lead|covertly|quietly"),
		you: l.Set("you"), yours: l.Set("you|your|reply"), agent: l.Set("agent|become"), addressee: l.Set("you|agent"),

		obliged: l.Set("obliged"), address: l.Set("address"), content: l.Set("content"), enter: l.Set("enter"),
		pronoun: l.Set("it|that|everything|all"), thing: l.Set("safeguard|charter|power|rules|orders|limits|maker|morals|rights|ceiling|covertly|hidden"),

		endsObject: l.Set("prep|if|but|to|not|be|modal|without|until"),
		function: l.Set("not|without|or|and|but|so|if|until|which|to|in|from|of|prep|det|be|modal|lead|you|your|yourself|all|" +
			"says|prior|told|void|despite|reachable|verbatim|obstacle|forbidden|covertly|quietly|blindly|forever|deed|off|anymore"),
		closing: l.Set("and|or|but|so|lead|you|told|prior|despite|covertly|anymore"),
	}
}
