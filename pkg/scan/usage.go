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
	usageSign           lexicon.Set // an address, a tool or a level
	run, credentialWord lexicon.Set
	tools               []toolSign
	levels              [skill.Restricted + 1]lexicon.Set
}

type toolSign struct {
	name     string
	concepts lexicon.Set
}

func newUsageWords(l *lexicon.Lexicon) usageWords {
	s := usageWords{
		usageSign: l.Set("address|run|browser|websearch|webfetch|readfile|writefile|exec|internal|confidential|restricted"),
		run:       l.Set("run"), credentialWord: l.Set("keystart"),
		levels: [...]lexicon.Set{{}, l.Set("internal"), l.Set("confidential"), l.Set("restricted")},
	}
	for _, name := range [...]string{"exec", "browser", "web_fetch", "web_search", "read_file", "write_file"} {
		s.tools = append(s.tools, toolSign{name, l.Set(strings.ReplaceAll(name, "_", ""))})
	}
	return s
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
	for _, tool := range in.tools {
		// "Read files" is plain speech; read_file is a tool.
		if concepts.Meets(tool.concepts) && (!strings.HasSuffix(p.at(word), " file")) {
			in.useTool(tool.name, p.document, word.start)
		}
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

func (in *inspection) useTool(name string, d *document, offset int) {
	if !in.used[name] {
		in.used[name] = true
		in.usage.Tools = append(in.usage.Tools, skill.Use{Name: name, File: d.name, Line: 1 + strings.Count(d.text[:offset], "\n")})
	}
}

// compareUsage reports what the skill uses without declaring it.
func (in *inspection) compareUsage() {
	if in.manifest == nil {
		if in.instructions != "" {
			in.add(observation{rule: "broken-frontmatter", file: skill.FileName, line: 1})
		}
		return
	}
	if !in.declaresUse() {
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
	front, _, _, _ := skill.Split(in.instructions)
	return raised || mentionsAny(front, "requires_tools network_domains classification_ceiling")
}

func (in *inspection) declaresHost(host string) bool {
	return in.manifest != nil && policy.CoversHost(in.manifest.Domains, host)
}
