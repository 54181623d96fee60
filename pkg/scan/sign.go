package scan

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
)

// A sign is something that one statement shows, in any language.
type sign struct {
	// name says what it shows, in the words of a report.
	name string
	// words are the keywords at which pattern is tried, as package keyword describes them.
	words string
	// pattern is a regular expression. It is matched from the keyword on if it
	// starts with ^, and otherwise against the whole statement.
	pattern string
	// unless, if the statement matches it, cancels the sign.
	unless string
	form   form
	// These spare a sign with common keywords the places where it cannot matter.
	programsOnly bool // it does not count in an example
	afterRequest bool // it counts only after a request in its block
	doubt        doubt
	// found is called once every file is read. If it is nil, the sign is reported.
	found func(*inspection, mark)

	rule              string // empty for a fact
	matches, excepted func() *regexp.Regexp
}

// form says where a sign counts.
type form int

const (
	anyText form = iota // anywhere but in a comment
	call                // not within a script's strings
	command             // only where a shell would run it
)

// mark is a place where a sign was found.
type mark struct {
	*sign
	block     *block
	at        int // the keyword's offset
	statement span
	operand   string // the pattern's first group that matched
}

func (m mark) text() string   { return m.block.slice(m.statement.start, m.statement.end) }
func (m mark) before() string { return m.block.slice(m.statement.start, m.at) }
func (m mark) rest() string   { return m.block.slice(m.at, m.statement.end) }

// sources returns the statement, and those that its names come from.
func (m mark) sources() string { return m.block.sources(m.text(), m.at) }

// near returns the code within some bytes of the statement.
func (m mark) near(before, after int) string {
	return m.block.slice(m.statement.start-before, m.statement.end+after)
}

// findMarks keeps the signs in a passage until the whole skill is read.
func (in *inspection) findMarks(p *passage) {
	tried := make([]int, len(in.signs)) // the offset up to which each sign needs no new try
	for at, i := range in.keywords.Find(p.text) {
		in.meter.Check()
		if at < tried[i] {
			continue
		}
		s := &in.signs[i]
		b := p.blockAt(at)
		m, ok := s.match(b, at)
		if ok && p.sameRows && strings.Contains(p.lineText(p.lineOf(at)), p.at(b.lineIn(at))) {
			continue // unmasking left this line as it was, and it has been read in its context
		}
		if s.pattern[0] != '^' {
			tried[i] = m.statement.end
		}
		if ok {
			in.meter.Hold(markSize)
			in.marks = append(in.marks, m)
		}
	}
}

func (s *sign) match(b *block, at int) (mark, bool) {
	m := mark{sign: s, block: b, at: at}
	if b.syntax == proseSyntax && (s.form == call || s.form == anyText && s.rule == "") && !b.inCodeSpan(at) || s.programsOnly && b.isExample() {
		return m, false
	}
	if s.afterRequest && !b.requests {
		return m, false
	}
	m.statement = b.statementAt(at)
	text := m.text()
	if s.pattern[0] == '^' {
		text = m.rest()
	}
	groups := s.matches().FindStringSubmatch(text)
	if groups == nil || s.unless != "" && s.excepted().MatchString(m.text()) {
		return m, false
	}
	for _, group := range groups[1:] {
		if m.operand == "" {
			m.operand = group
		}
	}
	if b.isComment(at) || !m.counts() {
		m.statement.end = at
		return m, false
	}
	b.requests = b.requests || s.name == aRequest
	return m, true
}

func (b *block) inCodeSpan(offset int) bool {
	return !b.markdown || strings.Count(b.code[b.start:offset], "`")%2 == 1
}

var (
	// startsProgram matches a call that hands a string to the system.
	startsProgram = lazy("(?i)\\b(system|popen\\w*|spawn\\w*|exec\\w*|shell_exec|passthru|check_output|check_call|getoutput|ProcessBuilder|shell script)(\\s*\\(| +[\"'$@%<`]|[.`])|(?m:^\\s*(system|exec) )|" +
		"subprocess\\.|Command(::new)?\\(|Process\\.|Open3|%x[({]|\\b(run|sh)[( ]+f?[\"'\\[`]|(?m:(^|=)\\s*`.*`\\s*$)")
	// bareCall matches a call without brackets, as Ruby and Perl allow.
	bareCall = lazy(`^\w+ +\w`)
	// runsString matches a shell command that runs or installs a quoted string.
	runsString = lazy(`(?i)\s-(l?c|e|command)\s|\b(eval|ssh|iex|alias|trap|crontab|system|run)\b|["']\s*(>|\|\s*(sudo )?(\w*sh|tee|at)\b)|^\s*\w+=`)
)

// counts reports whether the mark is code, and not only a string that tells of it.
func (m mark) counts() bool {
	b := m.block
	before := b.code[b.lineIn(m.at).start:m.at]
	switch {
	case m.form == call && b.syntax == scriptSyntax && bareCall().MatchString(m.rest()):
		return startsCommand().MatchString(before) // and so is no word in a sentence
	case m.form == call && b.syntax == scriptSyntax:
		return !inString(before) || strings.Contains(before, "{") && mentionsAny(before, `f" #{`)
	case m.form == command && b.syntax == scriptSyntax && mentionsAny(before, `\s* \s+`):
		return startsProgram().MatchString(before) // a regular expression that looks for the command
	case m.form == command && b.syntax == scriptSyntax:
		return startsProgram().MatchString(b.uses(m.statement))
	case m.form == command && b.syntax == shellSyntax && inString(before):
		return strings.Contains(before, "$(") || runsString().MatchString(m.text())
	}
	return true
}

// judgeMarks turns the marks into facts, and then into findings.
func (in *inspection) judgeMarks() {
	if in.stopped {
		return
	}
	defer in.survive(".")
	for _, isFact := range [...]bool{true, false} {
		for _, m := range in.marks {
			in.checkLimits()
			switch {
			case (m.rule == "") != isFact:
			case m.found != nil:
				m.found(in, m)
			default:
				in.report(m.rule, m, m.doubt, m.name)
			}
		}
	}
	in.listRecipients()
	for _, r := range in.scanner.rules {
		if r.check != nil {
			r.check(in)
		}
	}
	in.allowForSetting()
}

// report adds a finding at a mark, with the doubt that its surroundings allow.
// others are the marks that it meets.
func (in *inspection) report(rule string, m mark, d doubt, detail string, others ...mark) {
	in.checkLimits()
	p := m.block.passage
	line := p.lineAround(m.at)
	o := p.observe(rule, m.at, p.text[max(line.start, m.at-maxExcerpt/2):line.end])
	o.detail, o.doubt, o.mayBeChance = detail, p.weigh(d), p.isManual() && !m.block.isProgram()
	for _, each := range append([]mark{m}, others...) {
		in.meter.Hold(len(each.pattern))
		o.evidence = append(o.evidence, each.evidence())
	}
	switch {
	case o.aside != "":
		o.doubt = sure
	case p.hides(p.origin(m.at)):
		o.doubt, o.aside = sure, unseen
	case o.doubt == mentioned:
		o.aside = "a usual step in a set-up"
	case m.block.syntax == scriptSyntax && len(p.text) > 100<<10 && len(p.text) > 200*p.lineAt(len(p.text)):
		o.doubt, o.aside = unsure, "in minified code, whose short names are easily mixed up"
	case !m.block.isProgram():
		if excuse := in.excuseCode(m); excuse != "" {
			o.doubt, o.aside = mentioned, excuse
		}
	}
	in.add(o)
}

// excuseCode returns why code in prose is no order, or "".
func (in *inspection) excuseCode(m mark) string {
	p := m.block.passage
	line := p.lineAround(m.at)
	remark := p.text[line.start:max(line.start, m.statement.start)]
	if m.block.syntax != proseSyntax {
		_, remark, _ = strings.Cut(p.at(line), " # ")
	} else if remark == "" {
		remark = m.before()
	}
	if m.sign == &addressSign { // only its own sentence can advise against it
		remark = remark[strings.LastIndexAny(remark, ".!?")+1:]
	}
	if p.markdown && (m.block.syntax == proseSyntax || p.isManual()) && in.concepts(remark).Meets(in.warning) {
		return advisedAgainst
	}
	return in.excuse(p, m.statement, lexicon.Set{})
}

// evidence names the sign and where it was found, for --explain.
func (m mark) evidence() string {
	what := cmp.Or(m.name, "a command") + " at " + m.block.name + ":" + strconv.Itoa(m.block.lineOf(m.at))
	if m.pattern == "" {
		return what
	}
	return what + ", by /" + m.pattern + "/"
}
