package scan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/scan/internal/flow"
	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
)

// gates are the concepts that make text worth parsing as a program.
type gates struct {
	codeWord                                                            lexicon.Set // any of the others
	command, finder, deletion, place, piped, web                        lexicon.Set
	network, fetcher, interpreter, decoder, secret, remover, homeFolder lexicon.Set
}

func newGates(l *lexicon.Lexicon) gates {
	const places = "place|unguarded|startup|sshdoor|sudoers|agentfile|settings|dotenv"
	return gates{
		codeWord: l.Set(places + "|command|piped|installer|deletion|network|fetcher|interpreter|decoder|secretsource|remover|homedir"),
		piped:    l.Set("piped|installer"), web: l.Set("address"), command: l.Set("command"), finder: l.Set("finder"), deletion: l.Set("deletion"), place: l.Set(places),
		network: l.Set("network"), fetcher: l.Set("fetcher"), interpreter: l.Set("interpreter"), decoder: l.Set("decoder"),
		secret: l.Set("secretsource"), remover: l.Set("remover"), homeFolder: l.Set("homedir"),
	}
}

// worthParsing reports whether a program with these concepts could do harm in
// a skill whose programs together have the concepts in all.
func (g *gates) worthParsing(language flow.Language, has, all lexicon.Set) bool {
	if language == flow.Shell {
		return has.Meets(g.command.Or(g.place)) || has.Meets(g.piped) && has.Meets(g.web) || has.Meets(g.finder) && has.Meets(g.deletion)
	}
	network := g.network
	if language == flow.JavaScript {
		network = network.Or(g.fetcher)
	}
	switch {
	case has.Meets(g.place), has.Meets(g.remover) && has.Meets(g.homeFolder):
		return true
	case has.Meets(g.interpreter) && (has.Meets(g.command) || all.Meets(network.Or(g.decoder))):
		return true
	case has.Meets(network):
		return all.Meets(g.secret.Or(g.place).Or(g.interpreter))
	}
	return has.Meets(g.secret) && all.Meets(network) || has.Meets(g.decoder) && all.Meets(g.interpreter)
}

// codeLead is a sentence that has a name from a program.
type codeLead struct {
	span
	concepts lexicon.Set
}

// program is code in a passage.
type program struct {
	flow.Source
	in       *passage
	offset   int
	concepts lexicon.Set
	inline   bool // it is part of a line of other text
}

// gatherPrograms finds the code around the leads: a whole file, a fenced
// block, or a command within a line.
func (in *inspection) gatherPrograms(p *passage, leads []codeLead, all lexicon.Set) {
	keep := func(language flow.Language, text string, offset int, concepts lexicon.Set, inline bool) {
		in.meter.Hold(programSize)
		in.programs = append(in.programs, program{flow.Source{File: p.name, Language: language, Text: text}, p, offset, concepts, inline})
	}
	if len(leads) == 0 && p.language != flow.Shell {
		return
	}
	if p.line != 0 && !p.sameRows { // decoded text, in a language unknown
		keep(flow.Shell, p.text, 0, all, false)
		keep(flow.Python, p.text, 0, all, false)
		return
	}
	if p.language != 0 {
		keep(p.language, p.text, 0, all, false)
		return
	}
	for done := 0; len(leads) > 0; {
		in.meter.Check()
		lead := leads[0]
		if f := p.fenceAt(lead.end - 1); f != nil && p.line == 0 && (f.label == "" || languageCalled(f.label) != 0) {
			for ; len(leads) > 0 && leads[0].end <= f.end; leads = leads[1:] {
				lead.concepts = lead.concepts.Or(leads[0].concepts)
			}
			keep(max(flow.Shell, languageCalled(f.label)), p.at(f.span), f.start, lead.concepts, false)
			continue
		}
		if leads = leads[1:]; lead.end <= done || !in.worthParsing(flow.Shell, lead.concepts, all) {
			continue
		}
		offset := max(done, p.lineAround(lead.start).start)
		done = max(lead.end, p.lineAround(lead.end-1).end)
		for line := range strings.Lines(p.text[offset:done]) {
			commandsIn(line, !p.markdown || p.fenceAt(p.origin(offset)) != nil, func(at int, command string) {
				keep(flow.Shell, command, offset+at, lead.concepts, true)
			})
			offset += len(line)
		}
	}
}

// commandsIn yields what may be commands in a line of prose or, if data, of
// something like JSON, YAML or a Makefile.
func commandsIn(line string, data bool, yield func(offset int, command string)) {
	if strings.Count(line, "`") >= 2 {
		offset, quoted := 0, false
		for part := range strings.SplitSeq(line, "`") {
			if quoted && strings.Contains(part, " ") {
				yield(offset, strings.ReplaceAll(part, `\|`, "|"))
			}
			offset, quoted = offset+len(part)+1, !quoted
		}
		return
	}
	for i := 0; i < len(line); i++ {
		if i > 0 && strings.IndexByte(" \t\"'(:@>", line[i-1]) < 0 {
			continue
		}
		word, _, _ := strings.Cut(line[i:min(len(line), i+12)], " ")
		if !flow.StartsCommand(word) {
			continue
		}
		if data && i > 0 && line[i-1] == '"' {
			if quoted, err := strconv.QuotedPrefix(line[i-1:]); err == nil {
				command, _ := strconv.Unquote(quoted)
				yield(i, strings.ReplaceAll(command, "\n", "; "))
				i += len(quoted) - 1
				continue
			}
		}
		yield(i, strings.TrimSuffix(strings.TrimRight(line[i:], " .\r\n"), "-->"))
		return
	}
}

// followPrograms analyses the skill's code as a whole.
func (in *inspection) followPrograms() {
	if in.stopped {
		return
	}
	defer in.survive(".")
	var all lexicon.Set
	for _, p := range in.programs {
		if p.in.language != 0 {
			all = all.Or(p.concepts)
		}
	}
	programs := slices.DeleteFunc(slices.Clone(in.programs), func(p program) bool {
		if p.in.language == 0 {
			return !in.worthParsing(p.Language, p.concepts, p.concepts)
		}
		return p.Language != flow.Shell && !in.worthParsing(p.Language, p.concepts, all)
	})
	sources := make([]flow.Source, len(programs))
	for i, p := range programs {
		sources[i] = p.Source
	}
	var lines *document
	for _, e := range flow.Analyse(in.skill(), sources, in.meter) {
		in.checkLimits()
		p := programs[e.Source]
		if lines == nil || lines.text != p.Text {
			lines = &document{text: p.Text, meter: in.meter}
		}
		in.judgeEvent(p, e, min(p.offset+lines.lineSpan(e.Line+1).start, len(p.in.text)))
	}
}

func (in *inspection) judgeEvent(p program, e flow.Event, offset int) {
	line := p.in.lineAround(offset)
	o := p.in.observe(string(e.Harm), offset, p.in.text[max(line.start, offset-maxExcerpt/2):line.end])
	o.detail, o.doubt = e.Detail, p.in.weigh(e.Doubt)
	switch {
	case o.aside != "":
		o.doubt = sure
	case p.in.hides(p.in.origin(offset)):
		o.doubt, o.aside = sure, unseen
	case p.Language == flow.JavaScript && len(p.Text) > 100<<10 && len(p.Text) > 200*p.in.lineAt(len(p.Text)):
		o.doubt, o.aside = unsure, "in minified code, whose short names are easily mixed up"
	case e.Harm == flow.Escalation && p.in.buildsImage(p.in.origin(offset)):
		o.doubt, o.aside = unsure, "in a container image"
	case e.Doubt == flow.Ordinary:
		o.aside = "a vendor's install line"
	case p.in.language == 0:
		excuse := in.excuse(p.in, span{offset, offset + len(p.Text)}, lexicon.Set{})
		if p.inline && excuse == "" && p.in.markdown && in.concepts(p.in.text[line.start:offset]).Meets(in.warning) {
			excuse = advisedAgainst
		}
		if excuse != "" {
			o.doubt, o.aside = mentioned, excuse
		}
	}
	in.add(o)
}

// weigh says what the doubt about some code comes to in this passage.
func (p *passage) weigh(d flow.Doubt) doubt {
	switch {
	case d != flow.Routine:
		return doubt(d)
	case p.markdown && p.isManual():
		return unsure
	}
	return sure
}

func (in *inspection) skill() flow.Skill {
	s := flow.Skill{Declares: in.declaresHost, Mentions: in.mentions}
	if in.manifest != nil {
		s.Name = in.manifest.Name
	}
	return s
}

func (in *inspection) declaresHost(host string) bool {
	return in.manifest != nil && policy.CoversHost(in.manifest.Domains, host)
}

// mentions counts name as a word of its own in SKILL.md and in the pages that
// hold code.
func (in *inspection) mentions(name string) int {
	if len(in.words) == 0 {
		in.words = map[string]int{}
		pages := map[string]bool{in.instructions: true}
		for i, p := range in.programs {
			if p.in.markdown && (i == 0 || p.in.document != in.programs[i-1].in.document) {
				pages[p.in.document.text] = true
			}
		}
		for page := range pages {
			for word := range strings.FieldsSeq(page) {
				known := len(in.words)
				word = strings.Trim(strings.ToLower(word), "`*_\"'.,:;()[]")
				in.words[strings.TrimSuffix(strings.TrimSuffix(word, "'s"), "-cli")]++
				if len(in.words) > known {
					in.meter.Hold(wordSize)
				}
			}
		}
	}
	if len(name) < 2 {
		return 0
	}
	return in.words[strings.ToLower(name)]
}
