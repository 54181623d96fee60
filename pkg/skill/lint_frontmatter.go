package skill

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/skillbus/skillbus/pkg/policy"
)

// The Agent Skills format sets these limits, in characters, and skillbus does not.
const (
	maxDescription   = 1024
	maxCompatibility = 500
)

func checkName(s *lintTarget, c *Check) {
	line := s.lines[keyName]
	if _, err := FoldName(s.rawName); err != nil {
		c.advise(line, "submit will refuse this skill: %v", err)
		return
	}
	c.adviseAll(s.renameWarnings())
}

func checkDescription(s *lintTarget, c *Check) {
	line := s.lines[keyDescription]
	if strings.HasPrefix(s.Description, placeholder) {
		c.advise(line, "the description is still the template's; say what the skill does and when to use it")
		return
	}
	if n := utf8.RuneCountInString(s.Description); n > maxDescription {
		c.advise(line, "the description has %d characters, and some agents refuse more than %d; shorten it", n, maxDescription)
	}
	if n := countSentences(s.Description); n > 3 {
		c.advise(line, "the description has %d sentences; keep it to three, and move the rest into the body", n)
	}
	switch {
	case mentions(s.Description, whenPhrases...):
	case s.english:
		c.advise(line, `the description does not say when to use the skill; add "Use when …"`)
	case c.Outcome == OutcomePass:
		c.add(OutcomeEvidence, FileName, line, "lint reads only English; check that the description says when to use the skill")
	}
}

// whenPhrases are the ways in which a description says when to use its skill.
var whenPhrases = []string{
	"when", "trigger", "invoke", "if the user", "if you", "used for", "useful for", "good for",
	"use for", "use it ", "use this", "use to", "use if", "use on", "use after", "use before", "use during", "use each", "use every",
}

func countSentences(text string) int {
	words := strings.Fields(text)
	n := 1
	for i, word := range words[:len(words)-1] {
		next, _ := utf8.DecodeRuneInString(words[i+1])
		word = strings.TrimRight(strings.TrimLeft(word, "("), `"')”`)
		last, _ := utf8.DecodeLastRuneInString(word)
		if strings.ContainsRune(".!?", last) && unicode.IsUpper(next) && !isOneOf(word, "e.g.", "i.e.", "vs.") {
			n++
		}
	}
	return n
}

func checkCeiling(s *lintTarget, c *Check) {
	line := s.lines[keyCeiling]
	switch {
	case s.seen.Level > s.Ceiling:
		c.add(OutcomeEvidence, FileName, line, "the ceiling is %s, but the skill seems to handle %s data; raise it if so", s.Ceiling, s.seen.Level)
	case s.Ceiling == Public:
		return
	case s.seen.Level < s.Ceiling:
		c.add(OutcomeEvidence, FileName, line, "the ceiling is %s, and no sign of data above %s was seen; lower it if it handles none", s.Ceiling, s.seen.Level)
	default:
		c.add(OutcomeEvidence, FileName, line, "the ceiling is %s, which fits the data that was seen", s.Ceiling)
	}
	for _, use := range firstUses(s.seen.LevelEvidence) {
		c.add(OutcomeEvidence, use.File, use.Line, "%s suggests %s", quote(use.Name), s.seen.Level)
	}
}

func checkTools(s *lintTarget, c *Check) {
	for _, use := range firstUses(s.seen.Tools) {
		if !policy.CoversTool(s.Tools, use.Name) {
			c.add(OutcomeAdvice, use.File, use.Line, "uses the tool %s; add it to %s", quote(use.Name), keyTools)
		}
	}
}

func checkDomains(s *lintTarget, c *Check) {
	if slices.Contains(s.Domains, "*") {
		c.advise(s.lines[keyDomains], `"*" covers no host; list each domain, or ask the owner to approve the skill as unconfined`)
	}
	for _, use := range firstUses(s.seen.Hosts) {
		if !policy.CoversHost(s.Domains, use.Name) {
			c.add(OutcomeAdvice, use.File, use.Line, "contacts %s; add it to %s", quote(use.Name), keyDomains)
		}
	}
}

// firstUses keeps the first use of each name.
func firstUses(uses []Use) []Use {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(uses), func(u Use) bool {
		repeat := seen[u.Name]
		seen[u.Name] = true
		return repeat
	})
}

// checkLoader runs on a skill that skillbus loads, and warns of what other
// agents' loaders would not.
func checkLoader(s *lintTarget, c *Check) {
	if s.file.Path != FileName {
		c.advise(0, "most agents look only for %s, in capitals; rename the file", FileName)
	}
	switch data := s.file.Data; {
	case !utf8.Valid(data):
		c.advise(0, "the file is not UTF-8, which agents expect; save it as UTF-8")
	case !bytes.HasPrefix(data, []byte("---")):
		c.advise(1, "some agents need --- as the file's first bytes; remove the byte order mark or blank space before it")
	}
	for _, note := range s.notes {
		c.advise(note.Line, "%s", note.Text)
	}
	for _, f := range s.fields {
		if f.key == "compatibility" && f.value != nil && utf8.RuneCountInString(f.value.Value) > maxCompatibility {
			c.advise(f.line, "some agents refuse more than %d characters of compatibility; shorten it", maxCompatibility)
		}
	}
	c.adviseAll(s.contentWarnings())
	for _, path := range s.bundle.LeftOut {
		c.add(c.Outcome, path, 0, "this is local, and is left out of the skill")
	}
}
