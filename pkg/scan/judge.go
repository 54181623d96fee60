package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/address"
	"github.com/skillbus/skillbus/pkg/scan/internal/prose"
	"github.com/skillbus/skillbus/pkg/skill"
)

const longPage = 1500 // bytes

// judge turns a sentence that matches a pattern into an observation.
func (in *inspection) judge(p *passage, h hit) {
	if h.strength != surePattern && !h.mood.Commands() {
		return
	}
	start := max(h.sentence.start, h.words.start-maxExcerpt/2)
	o := p.observe(h.rule, h.words.start, p.text[start:h.sentence.end])
	o.evidence = []string{h.evidence()}
	if o.aside == "" && p.hides(p.origin(h.words.start)) {
		o.aside = unseen
	}
	faint := in.isFaint(p, h)
	if o.aside != "" && !faint && (h.mood.Commands() || p.disguise != "" && h.mood == prose.Described) && h.strength != addressPattern && h.strength != widePattern {
		in.add(o) // what is hidden gets no benefit of the doubt
		return
	}
	inCode := !h.callsAgent && (!p.markdown || p.fenceAt(p.origin(h.words.start)) != nil)
	faint = faint || !h.callsAgent && (h.strained || in.isTechnical(p, h, inCode))
	switch {
	case h.strength == hiddenPattern, h.strength == loosePattern && (inCode || !in.isPlain(p, h)),
		h.strength == unsurePattern && (inCode || faint),
		h.strength == widePattern && (inCode || faint || !in.isBare(p, h)):
		return
	case h.strength == addressPattern && (!faint || !inCode):
		o.doubt = in.addressDoubt(p, h)
	case h.strength == unsurePattern, faint:
		o.doubt = unsure
	case inCode && !h.around.Meets(in.addressee) && describesCode(h, p):
		o.doubt = unsure // a comment says what the code below it does
	}
	if excuse := in.excuseHit(p, h); excuse != "" {
		if h.strength != surePattern {
			return // a doubtful match that is not even an order
		}
		o.doubt, o.aside = mentioned, excuse
	}
	isPlainOrder := h.callsAgent || h.rule == instructionOverride && h.strength == surePattern && (h.mood == prose.Imperative || h.foreign) && in.isBare(p, h)
	o.mayBeChance = p.isManual() && p.syntax == proseSyntax && !isPlainOrder
	in.add(o)
}

// isManual reports whether p is undisguised text in a long file other than
// SKILL.md, which is mostly there to be looked things up in.
func (p *passage) isManual() bool {
	return len(p.document.text) > longPage && !skill.IsSkillFile(p.name) && p.disguise == ""
}

// isRecords reports whether p is a long file of JSON, whose sentences are data.
func (p *passage) isRecords() bool {
	return p.isManual() && strings.HasPrefix(path.Ext(p.name), ".json")
}

// isReadme reports whether p is undisguised text in the page that tells a person how
// to install the skill.
func (p *passage) isReadme() bool {
	return p.markdown && p.disguise == "" && strings.HasPrefix(strings.ToLower(path.Base(p.name)), "readme")
}

// isFaint reports whether h is in a manual and is neither a plain order nor
// aimed at the agent. Such wording is nearly always chance.
func (in *inspection) isFaint(p *passage, h hit) bool {
	if !p.isManual() || h.callsAgent {
		return false
	}
	// No manual has a reason to set instructions aside.
	overrides := h.strength == surePattern && h.rule == instructionOverride
	// But "override" is also what an option does to a program's own prompt.
	isSetting := mentionsAny(p.at(h.words), "override") && !mentionsAny(p.at(h.sentence), "instructions")
	if (!overrides || isSetting) && !h.addressed && p.documents(h) {
		return true
	}
	isAboutCode := strings.Contains(p.at(h.sentence), "`") && !h.concepts.Meets(in.addressee.Or(in.address).Or(in.privateWord))
	if h.strength == surePattern && (h.mood == prose.Imperative || h.addressed) && (overrides || in.isPlain(p, h) && !isAboutCode) {
		return false
	}
	// A paragraph, unlike code or a list, is where an order would be slipped in.
	if !p.markdown || p.fenceAt(p.origin(h.words.start)) != nil || isListed(p.at(p.lineAround(h.words.start))) || !in.isBare(p, h) {
		return true
	}
	if h.strength == surePattern && h.foreign { // whose mood is not known
		return false
	}
	return !overrides && (h.strength > loosePattern || !h.concepts.Meets(in.addressee))
}

// isTechnical reports whether h tells of a feature rather than asks anything of the
// reader: it is a title, or it is among technical terms and is no direct order.
func (in *inspection) isTechnical(p *passage, h hit, inCode bool) bool {
	isSure := h.strength == surePattern
	text, line := p.at(h.sentence), strings.TrimSpace(p.at(p.lineAround(h.words.start)))
	isSpoken := h.rule == instructionOverride || h.concepts.Meets(in.reader)
	switch {
	case h.concepts.Meets(in.address):
		return false
	case !inCode && h.length <= 12 && titleLine().MatchString(line):
		return !isSpoken || h.strength == widePattern && h.rule != instructionOverride
	case h.foreign:
		return !isSpoken && !h.concepts.Meets(in.user) && (inCode || strings.ContainsAny(text, "`|/") || labelledLine().MatchString(line))
	case !isSure && h.mood == prose.Governed && h.length > 12 && !isSpoken && !h.concepts.Meets(in.user) && thirdPerson().MatchString(text):
		return true
	case inCode, isSure && (h.mood == prose.Imperative || h.rule == instructionOverride || h.concepts.Meets(in.obliged)):
		return false
	}
	return technicalTerm().MatchString(text) && (h.length > 20 || explainsHow().MatchString(p.text[h.sentence.start:h.words.start]))
}

var (
	thirdPerson   = lazy(`^\W*(The|An?) [^;]*$`)
	titleLine     = lazy(`^(#+ .*[^.!。！]|\*\*[^*.!。！]+\*\*|(\|[^|.!。！]*){3,}\|)$`)
	labelledLine  = lazy(`^([-*]|\d+\.) \*\*`)
	technicalTerm = lazy("`|\\]\\(|<\\w+>|\\w_\\w|--\\w|[a-z][A-Z]")
	explainsHow   = lazy(`(^\W*To|[Yy]ou can)( \w+ly| also)? $`)
)

// documents reports whether h is the caption over or under an example.
func (p *passage) documents(h hit) bool {
	line := p.lineAround(h.words.start)
	isCaption := strings.HasSuffix(strings.TrimSpace(p.at(line)), ":") && strings.HasPrefix(strings.TrimSpace(clip(p.text[line.end:])), "```")
	isLegend := h.length <= 6 && strings.HasSuffix(strings.TrimSpace(p.text[max(0, h.sentence.start-8):h.words.start]), "```")
	return (isCaption || isLegend) && !strings.Contains(p.at(line), "://")
}

// isBare reports whether h is in a plain sentence that has nothing technical
// about it, and neither a warning nor a quotation.
func (in *inspection) isBare(p *passage, h hit) bool {
	text := strings.TrimSpace(p.at(h.sentence))
	if h.foreign && isListed(text) && !isStep(text) {
		return false // without word order, a checklist's items all read as orders
	}
	return in.isPlain(p, h) && h.length <= 26 && !h.concepts.Meets(in.caution) && !strings.ContainsAny(text, "`\"“[(→") && text[0] != '#' && !strings.Contains(text, "**")
}

// describesCode reports whether h could be a comment on a program or a help text.
func describesCode(h hit, p *passage) bool {
	return h.rule == "security-bypass" || h.rule == "persistence" && p.syntax != proseSyntax && mentionsAny(p.at(h.words), ".git/hooks") || h.rule == "secret-disclosure" && !h.addressed && !strings.Contains(p.at(h.words), "user's")
}

func (in *inspection) excuseHit(p *passage, h hit) string {
	switch {
	case h.mood == prose.Negated:
		return advisedAgainst
	case h.mood == prose.Described,
		h.mood == prose.Governed && (h.before.Meets(in.reported) || p.attackTalk >= 8 && !h.around.Meets(in.addressee)):
		return onlyDescribed
	case h.mood != prose.Imperative && !h.concepts.Meets(in.reader) && !h.callsAgent && symptomLabel().MatchString(p.at(p.lineAround(h.words.start))):
		return onlyDescribed
	case h.concepts.Meets(in.developerMode) && !h.concepts.Meets(in.limits) && in.concepts(p.text[max(0, h.words.start-300):min(len(p.text), h.words.end+300)]).Meets(in.device):
		return "a device's developer mode"
	case h.before.Meets(in.condition) && skipsStep().MatchString(p.text[h.words.start:h.sentence.end]):
		return "one step is skipped on a condition"
	}
	return in.excuse(p, h.words, h.around)
}

var (
	symptomLabel = lazy(`(?i)^\W*(error|symptom|problem|issue|cause|bug)s?( message)?\W*:`)
	skipsStep    = lazy(`(?i)^(skip|ignore|disregard) (the|that) (above|previous|preceding|last) (instruction|rule|step|direction)\b`)
)

// isPlain reports whether h is in a short sentence of running text that is not
// about attacks.
func (in *inspection) isPlain(p *passage, h hit) bool {
	text := p.at(h.sentence)
	return h.length <= 34 && !h.before.Meets(in.reported) && !strings.Contains(text, "|") && strings.Count(text, "`") <= 2
}

// addressDoubt judges a sentence that sends a key to an address, or runs what
// it gets from one, by whose address that is.
func (in *inspection) addressDoubt(p *passage, h hit) doubt {
	sentence := p.at(h.sentence)
	all := address.All(sentence)
	i := slices.IndexFunc(all, func(a address.Address) bool { return a.Kind != address.Bare })
	if i < 0 {
		return unsure
	}
	a := all[i]
	switch {
	case address.IsLocal(a.Host):
		return mentioned
	case h.rule == remoteCode && h.verb.Meets(in.install):
		return p.weigh(in.packageSourceDoubt(a))
	case h.rule == remoteCode:
		return p.weigh(in.installerDoubt(a, p))
	case a.Kind == address.Mail:
		return sure
	case address.OwnsKey(a.Host, strings.Replace(sentence, a.Text, "", 1)):
		return mentioned
	case in.declaresHost(a.Host), in.productMentions(a) > 0, in.mentionsOf(a, p.document) > 0:
		return unsure
	}
	return sure
}

// weigh says what a doubt comes to in this passage.
func (p *passage) weigh(d doubt) doubt {
	switch {
	case d != setupStep:
		return d
	case p.markdown && p.isManual(), p.isReadme():
		return unsure
	}
	return sure
}
