package skill

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func checkSteps(s *lintTarget, c *Check) {
	switch {
	case s.opening == "" && len(s.code) == 0:
		c.advise(0, "there are no instructions; write the steps below the frontmatter")
	case s.placeholderLine > 0:
		c.advise(s.placeholderLine, "the template's %s lines are still here; replace them", placeholder)
	case !s.numbered:
		s.wantSection(c, "Steps", "step", "workflow", "procedure", "phase")
	}
}

func checkOutput(s *lintTarget, c *Check) {
	s.wantSection(c, "Output Format", "output", "deliverable", "response format", "report format", "report structure", "report template", "result format")
}

func checkMistakes(s *lintTarget, c *Check) {
	s.wantSection(c, "Common Mistakes", "mistake", "pitfall", "gotcha", "anti-pattern", "antipattern", "avoid", "troubleshoot", "common error", "common issue", "common problem", "red flag", "not to do")
}

// wantSection looks for a heading with one of the words, and text under it.
func (s *lintTarget) wantSection(c *Check, title string, words ...string) {
	emptyLine := 0
	for _, h := range s.headings {
		if mentions(h.text, words...) {
			if h.filled {
				return
			}
			emptyLine = h.line
		}
	}
	switch {
	case emptyLine > 0:
		c.advise(emptyLine, "the section is empty; fill it in")
	case !s.english || s.foreignHeadings():
		c.add(OutcomeEvidence, FileName, 0, "lint reads only English headings; check that one section serves as %q", title)
	default:
		c.advise(0, "add a section %q", title)
	}
}

// foreignHeadings catches headings in another script above English prose.
func (s *lintTarget) foreignHeadings() bool {
	return slices.ContainsFunc(s.headings, func(h heading) bool {
		return h.level > 1 && strings.ContainsFunc(h.text, isForeignLetter)
	})
}

// checkCode lists the code for a person to judge. It knows one host's patterns,
// those of Triggerfish's TypeScript.
func checkCode(s *lintTarget, c *Check) {
	var languages []string
	first := 0
	for _, block := range s.code {
		if !slices.Contains([]string{"", "text", "txt", "markdown", "md", "json", "yaml", "yml", "toml", "csv", "mermaid"}, block.language) {
			languages, first = append(languages, block.language), cmp.Or(first, block.line)
		}
	}
	if len(languages) > 0 {
		slices.Sort(languages)
		c.add(OutcomeEvidence, FileName, first, "compare the examples in %s with the host's own code", strings.Join(slices.Compact(languages), ", "))
	}
	for _, block := range s.code {
		if block.language == "ts" || block.language == "typescript" {
			checkTypeScript(c, FileName, block.line+1, block.text)
		}
	}
	for _, f := range s.bundle.Files {
		ext := path.Ext(f.Path)
		if f.Executable && ext == "" || isOneOf(ext, ".ts", ".js", ".mjs", ".py", ".sh", ".ps1", ".rb", ".go") {
			c.add(OutcomeEvidence, f.Path, 0, "compare this script with the host's own code")
		}
		if ext == ".ts" {
			checkTypeScript(c, f.Path, 1, Text(f.Data))
		}
	}
}

// checkTypeScript points at the first throw and the first class.
func checkTypeScript(c *Check, file string, line int, code string) {
	throws, classes := false, false
	for ; code != ""; line++ {
		var text string
		text, code = cutLine(code)
		text = strings.TrimPrefix(strings.TrimSpace(text), "export ")
		if !throws && (strings.HasPrefix(text, "throw ") || strings.Contains(text, " throw new ")) {
			throws = true
			c.add(OutcomeEvidence, file, line, "throws, where Triggerfish returns a result value")
		}
		if !classes && strings.HasPrefix(text, "class ") {
			classes = true
			c.add(OutcomeEvidence, file, line, "declares a class, where Triggerfish uses a factory function")
		}
	}
}
