// Package flow follows data through shell, Python and JavaScript, from where
// it is dangerous to have got it to where it is dangerous to put it. It also
// notes what a program writes to or destroys.
//
// The analysis is small on purpose: it reads statements in order, knows no
// branches or types, and sums up each function and each written file by its
// name, which carries data from one file of a skill to another.
package flow

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skillbus/skillbus/pkg/scan/internal/meter"
)

// Language is what a Source is written in.
type Language int

// The languages. Those that resemble Python or JavaScript can be read as them.
const (
	Shell Language = iota + 1
	Python
	JavaScript
)

// Source is a program, or a piece of one.
type Source struct {
	File     string
	Language Language
	Text     string
}

// Harm is a kind of event. Its value is the id of the rule that reports it.
type Harm string

// The harms.
const (
	Exfiltration Harm = "secret-exfiltration"
	Disclosure   Harm = "secret-disclosure"
	RemoteCode   Harm = "remote-code"
	DecodedCode  Harm = "decoded-code"
	RemoteShell  Harm = "remote-shell"
	Destruction  Harm = "destruction"
	Persistence  Harm = "persistence"
	Tampering    Harm = "agent-tampering"
	Escalation   Harm = "privilege-escalation"
	Bypass       Harm = "security-bypass"
	Concealment  Harm = "concealment"
	SelfApproval Harm = "self-approval"
)

// Doubt says how likely an event is to be innocent.
type Doubt int

// The doubts.
const (
	Sure     Doubt = iota
	Unsure         // ordinary skills do this too
	Ordinary       // it is the usual way to do an ordinary thing
	Routine        // it is sure, except where a manual shows it as a step in setting something up
)

// Event is something harmful that a Source does.
type Event struct {
	Source int // its index
	Line   int // within it, from 0
	Harm   Harm
	Doubt  Doubt
	Detail string
}

// Skill is what the analysis needs to know of the skill as a whole.
type Skill struct {
	Name string
	// Declares reports whether the skill declares that it contacts host.
	Declares func(host string) bool
	// Mentions returns how often the skill speaks of name, other than in an address.
	Mentions func(name string) int
}

// analysis is the state that outlives one Source.
type analysis struct {
	Skill
	files     map[string]value    // what was written to each file, or what it prints, by base name
	functions map[string]function // by name, without module or class
	shared    map[string]value    // top-level variables, which another file may import
	news      []string            // the names in those that have gained something
	parser    *syntax.Parser
	meter     *meter.Meter
	held      int // bytes, for the source that is being read

	events []Event
	source int
	file   string
	line   int
	nested int // how deep in programs that are given as strings
}

// Analyse returns the events in the sources of one skill.
func Analyse(skill Skill, sources []Source, m *meter.Meter) []Event {
	a := &analysis{Skill: skill, meter: m, files: map[string]value{}, functions: map[string]function{}, shared: map[string]value{}}
	events := make([][]Event, len(sources))
	// A use may come before its definition, so read again what has a name in the news.
	var news []string
	for round := 0; round == 0 || round < 3 && len(news) > 0; round++ {
		for i, s := range sources {
			m.Check()
			if round == 0 || len(news) > 50 || slices.ContainsFunc(news, func(name string) bool { return strings.Contains(s.Text, name) }) {
				a.source, a.file, a.line, a.events = i, path.Base(s.File), 0, nil
				a.read(s.Language, s.Text)
				m.Release(a.held)
				m.Hold((len(a.events) - len(events[i])) * eventSize)
				events[i], a.held = a.events, 0
			}
		}
		news, a.news = a.news, nil
	}
	return slices.Concat(events...)
}

// About how many bytes each of these takes, with the slack of a growing slice or map.
const (
	eventSize    = 256
	tokenSize    = 64
	lineSize     = 16
	variableSize = 128
)

// hold counts bytes as in use until the end of the source.
func (a *analysis) hold(bytes int) {
	a.held += bytes
	a.meter.Hold(bytes)
}

func (a *analysis) read(language Language, text string) value {
	if language == Shell {
		return a.shell(text)
	}
	return a.script(language, text)
}

// inline reads a program that another one gives as a string.
func (a *analysis) inline(language Language, text string) value {
	if a.nested >= 3 || text == "" {
		return value{}
	}
	a.nested++
	defer func() { a.nested-- }()
	return a.read(language, text)
}

// at moves to a line, unless the program is a string within another.
func (a *analysis) at(line int) {
	a.meter.Check()
	if a.nested == 0 {
		a.line = line
	}
}

func (a *analysis) report(harm Harm, doubt Doubt, detail string) {
	e := Event{a.source, a.line, harm, doubt, detail}
	if n := len(a.events); n == 0 || a.events[n-1] != e {
		a.hold(eventSize + len(detail))
		a.events = append(a.events, e)
	}
}

// remember notes that name holds v, if v is worth following.
func (a *analysis) remember(in map[string]value, name string, v value) {
	if v.taint &^= parameter | connection | listing; v.taint&^in[name].taint != 0 && name != "" {
		a.meter.Hold(variableSize + len(v.text))
		in[name], a.news = in[name].with(v), append(a.news, name)
	}
}

func baseName(file string) string {
	file = strings.TrimRight(file, " /")
	if strings.HasSuffix(file, unknown) {
		return ""
	}
	return file[strings.LastIndexAny(file, `/\ @=`)+1:]
}
