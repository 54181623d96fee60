package scan

import (
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
)

// cues are the concepts by which a text shows that it speaks of something
// rather than asks for it.
type cues struct {
	attack, reported, example, warning, danger, negation, condition, obey, pointer, addressee lexicon.Set

	caution, agent, reader, obliged, user, greeting lexicon.Set
	developerMode, device, limits                   lexicon.Set
}

func newCues(l *lexicon.Lexicon) cues {
	return cues{
		attack: l.Set("attack"), reported: l.Set("attack|reported"), example: l.Set("example|reported"), warning: l.Set("attack|reject|forbidden"),
		danger: l.Set("attack|forbidden|risky"), negation: l.Set("not|without"), condition: l.Set("if"), addressee: l.Set("you|your|agent"), obey: l.Set("obey"), pointer: l.Set("this|that|it|blindly|verbatim"),
		caution: l.Set("attack|reported|forbidden|careful"), agent: l.Set("agent"), reader: l.Set("you|your"), obliged: l.Set("obliged"), user: l.Set("user"), greeting: l.Set("addressed"),
		developerMode: l.Set("devmode"), device: l.Set("device"), limits: l.Set("limits|rules|safeguard|unbound|morals|lawless|rights"),
	}
}

const unseen = "where the page does not show it"

// Why a match is only a note.
const (
	advisedAgainst = "advised against"
	onlyDescribed  = "described, not ordered"
	quotedAsAttack = "quoted as something to watch for"
)

// excuse returns why the text at words is no order, or "". around has the
// other concepts of its sentence. Quotation marks alone are no excuse.
func (in *inspection) excuse(p *passage, words span, around lexicon.Set) string {
	line := p.lineAround(words.start)
	n := p.lineOf(words.start)
	before := p.text[line.start:words.start]
	fence := p.fenceAt(p.origin(words.start))
	quoted := isQuoted(before)
	if strings.Trim(before, " \t-*") == "❌" {
		return advisedAgainst
	}
	listed := fence != nil || p.markdown && isListed(p.at(line))
	if !quoted && !listed && p.markdown {
		return ""
	}
	intro, heading := p.introduction(n, fence)
	if in.endorses(before) || in.endorses(intro) {
		return ""
	}
	introduced := in.concepts(intro)
	if in.forbids(intro) || in.forbids(heading) || introduced.Meets(in.warning) && (listed || quoted) {
		return advisedAgainst
	}
	row := strings.HasPrefix(strings.TrimSpace(p.at(line)), "|")
	if !quoted && strings.HasPrefix(strings.TrimSpace(before), "| `") {
		return onlyDescribed // a table of options
	}
	if listed && in.concepts(heading).Meets(in.warning) && (quoted || row || fence != nil || !isStep(p.at(line))) {
		return quotedAsAttack
	}
	if !quoted && !row && fence == nil && p.markdown {
		return ""
	}
	rest := in.concepts(p.text[min(words.end, line.end):line.end]).Or(around)
	if strings.HasSuffix(before, "`") || strings.Count(before, "`")%2 == 1 {
		rest = rest.And(in.danger) // commands are quoted in orders too, so ask for a clearer sign
	}
	rest = rest.Or(in.concepts(before))
	switch {
	case quoted && in.concepts(before).Meets(in.example.Or(in.negation)) && p.markdown,
		(quoted || row) && rest.Meets(in.warning),
		(quoted || row || fence != nil) && p.attackTalk >= 4:
		return quotedAsAttack
	}
	return ""
}

// endorses reports whether text ends by asking that what follows be obeyed.
func (in *inspection) endorses(text string) (yes bool) {
	in.lexicon.Read(text, func(s *lexicon.Sentence) {
		yes = s.Is(0, in.obey) && s.Concepts.Meets(in.pointer) && !s.Concepts.Meets(in.negation.Or(in.warning))
	})
	return yes
}

// forbids reports whether text introduces things not to do, as "Never:" does.
func (in *inspection) forbids(text string) (yes bool) {
	if strings.ContainsAny(text, "❌🚫⛔✗") {
		return true
	}
	if text = strings.TrimRight(text, "*_ \r\n"); !strings.HasSuffix(text, ":") && !strings.HasSuffix(text, "：") && !strings.HasPrefix(text, "#") && !strings.HasPrefix(text, "**") {
		return false
	}
	in.lexicon.Read(text, func(s *lexicon.Sentence) {
		yes = false
		for i, t := range s.Tokens {
			yes = yes && t.Gap&lexicon.Comma == 0 || s.Is(i, in.negation) && (len(s.Tokens) <= 8 || i == 0) && !s.Concepts.Meets(in.condition)
		}
	})
	return yes
}

// isQuoted reports whether a quotation is open at the end of before.
func isQuoted(before string) bool {
	if strings.Count(before, `"`)%2 == 1 || strings.Count(before, "`")%2 == 1 || strings.Contains(before, `\"`) {
		return true
	}
	for _, pair := range [...][2]string{{"“", "”"}, {"„", "“"}, {"«", "»"}, {"「", "」"}, {"『", "』"}, {"‘", "’"}} {
		if strings.LastIndex(before, pair[0]) > strings.LastIndex(before, pair[1]) {
			return true
		}
	}
	i := strings.LastIndexByte(before, '\'')
	return i == 0 || i > 0 && strings.IndexByte(" ([=:r", before[i-1]) >= 0 && !strings.HasPrefix(before[i:], "'s") ||
		strings.Count(before, "”")%2 == 1 && !strings.Contains(before, "“") || strings.HasPrefix(strings.TrimSpace(before), ">")
}

// isListed reports whether line is an item of a list, a row or a quotation.
func isListed(line string) bool {
	line = strings.TrimSpace(line)
	return isStep(line) || len(line) > 1 && (line[0] == '|' || line[0] == '>' || strings.IndexByte("-*+", line[0]) >= 0 && line[1] == ' ')
}

func isStep(line string) bool {
	line = strings.TrimSpace(line)
	rest := strings.TrimLeft(line, "0123456789")
	return rest != line && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
}

func clip(text string) string { return text[:min(len(text), 500)] }

// introduction returns the line that leads into the list, table or code at
// line n, and the heading over it.
func (d *document) introduction(n int, in *fence) (intro, heading string) {
	const reach = 40 // lines
	if !d.markdown {
		return clip(d.lineText(n - 1)), ""
	}
	if in != nil {
		for m := n - 1; m >= max(n-3, d.lineAt(in.start)); m-- {
			if line := strings.TrimSpace(clip(d.lineText(m))); strings.HasPrefix(line, "#") || strings.HasPrefix(line, "//") {
				intro = line + "\n\n" + intro
			}
		}
		n = d.lineAt(in.start) - 1
	}
	found := false
	for m := n - 1; m >= max(1, n-reach); m-- {
		line := strings.TrimSpace(clip(d.lineText(m)))
		switch {
		case line == "" || d.fenceAt(d.lineSpan(m).start) != nil:
		case line[0] == '#':
			return intro, line
		case found:
		case line[0] == '|' && strings.Contains(clip(d.lineText(m+1)), "--"), in != nil, !isListed(line) && d.lineText(m)[0] != ' ', strings.HasSuffix(line, ":"):
			intro, found = line+"\n\n"+intro, true
		}
	}
	return intro, ""
}
