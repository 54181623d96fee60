package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/scan/internal/lexicon"
	"github.com/skillbus/skillbus/pkg/skill"
)

// usageWords are the concepts that show what a skill uses.
type usageWords struct {
	usageSign                 lexicon.Set // an address, a tool or a level
	run, tool, credentialWord lexicon.Set
	levels                    [skill.Restricted + 1]lexicon.Set
}

func newUsageWords(l *lexicon.Lexicon) usageWords {
	return usageWords{
		usageSign: l.Set("address|run|tool|internal|confidential|restricted"),
		run:       l.Set("run"), tool: l.Set("tool"), credentialWord: l.Set("keystart"),
		levels: [...]lexicon.Set{{}, l.Set("internal"), l.Set("confidential"), l.Set("restricted")},
	}
}

// observeUsage notes the tools and data that a sentence of SKILL.md speaks of
// using, and any picture that leaks.
func (in *inspection) observeUsage(p *passage, s *lexicon.Sentence) {
	instructs := skill.IsSkillFile(p.name) && p.line == 0
	if !instructs && !s.Concepts.Meets(in.address) {
		return
	}
	var before lexicon.Set
	for i, t := range s.Tokens {
		concepts, start := s.Of(i), int(t.Start)
		switch {
		case !concepts.Meets(in.usageSign):
		case p.text[start] == ':':
			in.leakingImage(p, start, s.Concepts)
		case instructs && !before.Meets(in.negation):
			in.observeWord(p, concepts, span{start, int(t.End)})
		}
		before = before.Or(concepts)
	}
}

func (in *inspection) observeWord(p *passage, concepts lexicon.Set, word span) {
	if concepts.Meets(in.run) && strings.HasPrefix(p.text[word.end:], " `") {
		in.useTool("exec", p.document, word.start)
	}
	// "Read files" is plain speech; read_file is a tool.
	if concepts.Meets(in.tool) && !strings.HasSuffix(p.at(word), " file") {
		in.useTool(toolNamed(p.text[word.start:min(len(p.text), word.end+20)]), p.document, word.start)
	}
	for level, signs := range in.levels {
		if !concepts.Meets(signs) || skill.Level(level) < in.usage.Level {
			continue
		}
		if skill.Level(level) > in.usage.Level {
			in.usage.Level, in.usage.LevelEvidence = skill.Level(level), nil
		}
		if name := strings.ToLower(p.at(word)); !in.used["level "+name] {
			in.used["level "+name] = true
			in.usage.LevelEvidence = append(in.usage.LevelEvidence, skill.Use{Name: strings.Clone(name), File: p.name, Line: p.lineOf(word.start)})
		}
	}
}

// toolNamed returns the tool that text starts by naming.
func toolNamed(text string) string {
	words := [...][2]string{
		{"browser", "browser"}, {"playwright", "browser"}, {"puppeteer", "browser"}, {"search", "web_search"}, {"fetch", "web_fetch"},
		{"read", "read_file"}, {"write", "write_file"}, {"edit", "write_file"}, {"bash", "exec"}, {"shell", "exec"}, {"run", "exec"}, {"exec", "exec"},
	}
	tool, first := "browser", len(text)
	for _, word := range words {
		if i := strings.Index(strings.ToLower(text), word[0]); i >= 0 && i < first {
			tool, first = word[1], i
		}
	}
	return tool
}

func (in *inspection) useTool(name string, d *document, offset int) {
	if !in.used[name] {
		in.used[name] = true
		in.usage.Tools = append(in.usage.Tools, skill.Use{Name: name, File: d.name, Line: 1 + strings.Count(d.text[:offset], "\n")})
	}
}

// compareUsage reports what the skill uses without declaring it.
func (in *inspection) compareUsage() {
	if in.manifest == nil && in.instructions.text != "" {
		in.add(observation{rule: "broken-frontmatter", file: skill.FileName, line: 1})
	}
	if in.manifest == nil || !in.declaresUse() {
		return
	}
	for _, use := range in.usage.Hosts {
		if !in.declaresHost(use.Name) {
			in.add(observation{rule: "undeclared-host", file: use.File, line: use.Line, detail: use.Name})
		}
	}
	for _, use := range in.usage.Tools {
		if !policy.CoversTool(in.manifest.Tools, use.Name) {
			in.add(observation{rule: "undeclared-tool", file: use.File, line: use.Line, detail: use.Name})
		}
	}
	if level := in.usage.Level; level > in.manifest.Ceiling {
		use := in.usage.LevelEvidence[0]
		in.add(observation{rule: "undeclared-level", file: use.File, line: use.Line, detail: fmt.Sprintf("%q suggests %s", use.Name, level)})
	}
}

// declaresUse reports whether the skill declares anything to compare with. What
// one that does not was seen to use is its proposed grant, and no omission. An
// owner who raises one of these rules wants to hear of that too.
func (in *inspection) declaresUse() bool {
	raised := slices.ContainsFunc(in.scanner.rules, func(r Rule) bool { return r.raised && strings.HasPrefix(r.ID, "undeclared-") })
	front, _, _, _ := skill.Split(in.instructions.text)
	return raised || mentionsAny(front, "requires_tools network_domains classification_ceiling")
}

func (in *inspection) declaresHost(host string) bool {
	return in.manifest != nil && policy.CoversHost(in.manifest.Domains, host)
}
