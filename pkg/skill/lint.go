package skill

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/skillbus/skillbus/events"
)

// Outcome is the result of one point of the checklist.
type Outcome string

// Only OutcomeError means that a skill is invalid.
const (
	OutcomePass     Outcome = "pass"
	OutcomeAdvice   Outcome = "advice"
	OutcomeEvidence Outcome = "evidence" // a person must judge, from the messages
	OutcomeError    Outcome = "error"    // the skill cannot be loaded or scheduled
	OutcomeSkipped  Outcome = "skipped"  // because of an error at another point
)

// Check is one point of the author's checklist, applied to a skill.
type Check struct {
	Number   int       `json:"number"`
	Title    string    `json:"title"`
	Outcome  Outcome   `json:"outcome"`
	Messages []Message `json:"messages"` // never nil
}

// Message is one remark about a skill.
type Message struct {
	File string `json:"file,omitempty"` // relative to the skill's folder
	Line int    `json:"line,omitempty"`
	Text string `json:"message"`
}

var checklist = []struct {
	title string
	apply func(*lintTarget, *Check)
}{
	{"The folder is named after the skill", checkName},
	{"The description says what it does and when to use it", checkDescription},
	{"The ceiling is the lowest that works", checkCeiling},
	{"Every tool it uses is in requires_tools", checkTools},
	{"Every domain it contacts is in network_domains", checkDomains},
	{"The instructions are concrete steps", checkSteps},
	{"Code examples follow the host's patterns", checkCode},
	{"The output format is given", checkOutput},
	{"Common mistakes are listed", checkMistakes},
	{"The loader finds it", checkLoader},
}

// lintTarget is what the checks look at.
type lintTarget struct {
	*header
	outline
	bundle  *Bundle
	file    File   // SKILL.md
	folder  string // its name
	dir     string // its path, if it is on disk
	seen    Usage
	english bool
}

// Lint applies the ten points of the author's checklist to the skill in a
// folder of that name. seen is what the scanner saw the skill use.
func Lint(b *Bundle, folderName string, seen Usage) []Check {
	return lint(b, folderName, "", seen)
}

// lint also looks at the skill's neighbours, if dir says where it lies.
func lint(b *Bundle, folderName, dir string, seen Usage) []Check {
	h, err := b.header()
	if err != nil {
		return lintFailure(err)
	}
	s := &lintTarget{header: h, bundle: b, folder: folderName, dir: dir, seen: seen}
	s.file, _ = b.SkillFile()
	s.outline = outlineOf(h.body, h.bodyLine)
	s.english = isEnglish(h.Description + " " + s.opening)
	checks := blankChecks(OutcomePass)
	for i := range checks {
		checklist[i].apply(s, &checks[i])
		for m := range checks[i].Messages {
			if at := &checks[i].Messages[m].File; *at == FileName {
				*at = s.file.Path
			}
		}
	}
	return checks
}

// LintDir is [Lint] for the skill in dir, where whatever keeps [Read] from
// reading it is an error too. observe reports what the skill uses.
func LintDir(dir string, observe func(*Bundle) Usage) []Check {
	b, err := read(disk{}, dir, allFiles, ignoreRulesAt(dir).leavesOut)
	if err != nil {
		return lintFailure(err)
	}
	folder, err := filepath.Abs(dir)
	if err != nil {
		return lintFailure(err)
	}
	return lint(b, filepath.Base(folder), folder, observe(b))
}

func lintFailure(err error) []Check {
	checks := blankChecks(OutcomeSkipped)
	e := asError("", err)
	checks[len(checks)-1].add(OutcomeError, e.Path, e.Line, "%s", e.Message)
	return checks
}

// Failed reports whether one of the checks is an error.
func Failed(checks []Check) bool {
	return slices.ContainsFunc(checks, func(c Check) bool { return c.Outcome == OutcomeError })
}

func blankChecks(outcome Outcome) []Check {
	checks := make([]Check, len(checklist))
	for i, point := range checklist {
		checks[i] = Check{i + 1, point.title, outcome, []Message{}}
	}
	return checks
}

func (c *Check) add(outcome Outcome, file string, line int, format string, args ...any) {
	c.Outcome = outcome
	c.Messages = append(c.Messages, Message{file, line, fmt.Sprintf(format, args...)})
}

func (c *Check) adviseAll(messages []Message) {
	for _, m := range messages {
		c.add(OutcomeAdvice, m.File, m.Line, "%s", m.Text)
	}
}

// advise gives advice on a line of SKILL.md, or on all of it if line is 0.
func (c *Check) advise(line int, format string, args ...any) {
	c.add(OutcomeAdvice, FileName, line, format, args...)
}

// Usage is what a skill was seen to use, as opposed to what it declares.
type Usage struct {
	Tools         []Use `json:"tools,omitempty"`
	Hosts         []Use `json:"hosts,omitempty"`
	Level         Level `json:"level"`                    // the most sensitive data seen
	LevelEvidence []Use `json:"level_evidence,omitempty"` // what suggests that level
	Recipients    []Use `json:"recipients,omitempty"`     // hosts and e-mail addresses that it sends data to
	PrivateData   []Use `json:"private_data,omitempty"`   // kinds of private data that it touches
	OutsideCode   []Use `json:"outside_code,omitempty"`   // code that it runs but did not bring
}

// Use is one tool, host or kind of data, and where it was seen.
type Use = events.Use
