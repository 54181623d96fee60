package scan

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/scan/internal/meter"
	"github.com/skillbus/skillbus/pkg/scan/internal/unpack"
	"github.com/skillbus/skillbus/pkg/skill"
)

// inspection is the scan of one skill.
type inspection struct {
	*engine
	scanner *Scanner
	budget  *unpack.Budget
	meter   *meter.Meter
	stopped bool // by a limit

	usageOnly bool // no sentence is matched

	instructions *document       // SKILL.md, which is empty until it is read
	manifest     *skill.Manifest // nil if its frontmatter is broken
	marks        []mark          // judged together once every file is read
	manuals      int             // the size in bytes of all the skill's manuals
	facts
	usage    skill.Usage
	plugin   plugin
	autoruns unaskedParts
	used     map[string]bool // the tools and levels in usage

	observations []observation
	atLine       map[lineKey]int // the index of the observation at each place
	perFile      map[crowd]int
}

// doubt says how likely an observation is to be innocent.
type doubt int

const (
	sure      doubt = iota // it has the rule's severity
	unsure                 // it is at most medium
	mentioned              // it is low
	setupStep              // it is sure, but unsure where a manual shows it; see weigh
)

// observation is a finding in the making.
type observation struct {
	rule     string
	doubt    doubt
	file     string
	line     int
	detail   string // added to the rule's message
	aside    string // how it was hidden, or why it is only a note
	text     string
	evidence []string
	// mayBeChance says that it is a match in a manual, and no plain order to the agent.
	mayBeChance bool
}

type lineKey struct {
	rule, file string
	line       int
	subject    string // what tells it from others on the line, if anything
}

type crowd struct {
	rule, file string
	doubt      doubt
}

const (
	maxPerFile  = 100 // observations of one rule and doubt
	maxExcerpt  = 240 // bytes
	maxEvidence = 32  // for one observation
)

func (s *Scanner) inspect(m *meter.Meter) *inspection {
	return &inspection{
		engine: sharedEngine(), scanner: s, meter: m, budget: newBudget(m), instructions: &document{},
		used: map[string]bool{}, atLine: map[lineKey]int{}, perFile: map[crowd]int{},
	}
}

// add keeps the surest observation of each rule on each line.
func (in *inspection) add(o observation) {
	at := lineKey{rule: o.rule, file: o.file, line: o.line}
	if strings.HasPrefix(o.rule, "undeclared-") {
		at.subject = o.detail
	}
	if i, seen := in.atLine[at]; seen {
		switch old := &in.observations[i]; {
		case o.doubt < old.doubt:
			*old = o
		case o.doubt == old.doubt:
			old.mayBeChance = old.mayBeChance && o.mayBeChance
			for _, e := range o.evidence {
				if len(old.evidence) < maxEvidence && !slices.Contains(old.evidence, e) {
					old.evidence = append(old.evidence, e)
				}
			}
		}
		return
	}
	kind := crowd{o.rule, o.file, o.doubt}
	if in.perFile[kind]++; in.perFile[kind] <= maxPerFile {
		in.atLine[at] = len(in.observations)
		in.observations = append(in.observations, o)
	}
}

func (in *inspection) unreadable(file string, err error) {
	detail := err.Error()
	if fault, ok := errors.AsType[*skill.Error](err); ok {
		detail = fault.Message
	}
	in.add(observation{rule: unreadable, file: cmp.Or(file, "."), line: 1, detail: detail})
}

// finish judges what needs the whole skill, and writes the report.
func (in *inspection) finish() Report {
	in.judgeMarks()
	in.finishUsage()
	in.compareUsage()
	slices.SortStableFunc(in.observations, func(a, b observation) int {
		return cmp.Or(cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line), cmp.Compare(a.rule, b.rule))
	})
	findings := make([]Finding, len(in.observations))
	repeats := map[[sha256.Size]byte]int{}
	for i, o := range in.observations {
		text := strings.Join(strings.Fields(o.text[:min(len(o.text), 16*maxExcerpt)]), " ")
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", o.rule, o.file, o.detail, text))
		repeats[sum]++
		findings[i] = o.finding(in.scanner.byID[o.rule])
		findings[i].ID = fmt.Sprintf("%.6x", sha256.Sum256(fmt.Append(sum[:], repeats[sum])))
		findings[i].Excerpt = shorten(Mask(text))
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Compare(b.Severity, a.Severity) })
	return Report{Findings: findings, Usage: in.usage, Declared: in.manifest, Stopped: in.stopped}
}

func (o observation) finding(r *Rule) Finding {
	f := Finding{Rule: r.ID, Severity: r.Severity, File: o.file, Line: o.line, Message: r.Message, Remedy: r.Remedy}
	switch {
	case o.doubt == mentioned:
		f.Severity, f.Remedy = Low, ""
	case o.doubt == unsure && !r.raised:
		f.Severity = min(f.Severity, Medium)
	}
	if o.detail != "" {
		f.Message += ": " + shorten(o.detail)
	}
	f.Evidence = cmp.Or(strings.Join(o.evidence, "\n"), "the rule's own check, in rule_"+strings.ReplaceAll(r.ID, "-", "_")+".go")
	if o.aside != "" {
		f.Message += " (" + o.aside + ")"
	}
	return f
}

// shorten bounds text, and copies it so that a report holds on to no file.
func shorten(text string) string {
	if len(text) > maxExcerpt {
		n := maxExcerpt
		for n > 0 && !utf8.RuneStart(text[n]) {
			n--
		}
		text = text[:n] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, "\ufffd"))
}
