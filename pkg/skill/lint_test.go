package skill_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

func TestLint(t *testing.T) {
	good := string(must(os.ReadFile("../../examples/skills/minute-check/SKILL.md")))
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(good) }
	uses := []skill.Use{{Name: "Bash", File: "run.sh", Line: 2}, {Name: "Bash", File: "run.sh", Line: 3}}
	hosts := []skill.Use{{Name: "api.example.com", File: "run.sh", Line: 4}}
	for name, c := range map[string]struct {
		text string
		seen skill.Usage
		want []string // each message, as "point outcome file:line"
	}{
		"good":              {text: good},
		"CRLF":              {text: with("\n", "\r\n")},
		"other headings":    {text: with("## Output Format", "**Output:**", "## Common Mistakes", "Pitfalls\n--------")},
		"folded name":       {text: with("minute-check", "Minute Check"), want: []string{"1 advice SKILL.md:2"}},
		"other folder":      {text: with("minute-check", "other"), want: []string{"1 advice SKILL.md:2"}},
		"no when":           {text: with(" Use when checking that triggers arrive.", ""), want: []string{"2 advice SKILL.md:3"}},
		"four sentences":    {text: with("arrive.", "arrive. One more. And more."), want: []string{"2 advice SKILL.md:3"}},
		"abbreviations":     {text: with("arrive.", "arrive, e.g. Monday, i.e. Now. One more.")},
		"high ceiling":      {text: with("PUBLIC", "RESTRICTED"), want: []string{"3 evidence SKILL.md:4"}},
		"low ceiling":       {text: good, seen: skill.Usage{Level: skill.Internal, LevelEvidence: hosts}, want: []string{"3 evidence SKILL.md:4", "3 evidence run.sh:4"}},
		"undeclared":        {text: good, seen: skill.Usage{Tools: uses, Hosts: hosts}, want: []string{"4 advice run.sh:2", "5 advice run.sh:4"}},
		"declared":          {text: with("tools: []", "tools: [exec]", "domains: []", "domains: [example.com]"), seen: skill.Usage{Tools: uses, Hosts: hosts}},
		"no steps":          {text: with("## Steps", "", "1. ", "", "2. ", ""), want: []string{"6 advice SKILL.md:0"}},
		"TypeScript":        {text: with("# Minute check", "```ts\nx()\nthrow x\n```"), want: []string{"7 evidence SKILL.md:11", "7 evidence SKILL.md:13"}},
		"heading in code":   {text: with("## Output Format", "````\n```\n## Output Format\n````"), want: []string{"8 advice SKILL.md:0"}},
		"empty section":     {text: with("- Doing any other work. A run should take a moment.", ""), want: []string{"9 advice SKILL.md:28"}},
		"loose YAML":        {text: with("Use when", "Use when:"), want: []string{"10 advice SKILL.md:3"}},
		"cut by a comment":  {text: with("arrive.", "arrive in #ops."), want: []string{"10 advice SKILL.md:3"}},
		"wrapped at margin": {text: with("arrive.", "arrive.\nNot for: work"), want: []string{"10 advice SKILL.md:4"}},
		"BOM":               {text: "\ufeff" + good, want: []string{"10 advice SKILL.md:1"}},
		"bad cron":          {text: with("* * * * *", "61 * * * *"), want: []string{"10 error SKILL.md:8"}},
		"German": {
			text: "---\nname: minute-check\ndescription: Meldet die Uhrzeit.\n---\n## Schritte\n1. Lies die Zeit aus der Nachricht ab.\n## Ausgabe\nEine Zeile mit Stunde und Minute.\n",
			want: []string{"2 evidence SKILL.md:3", "8 evidence SKILL.md:0", "9 evidence SKILL.md:0"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			checks := skill.Lint(must(skill.NewBundle([]skill.File{{Path: "SKILL.md", Data: []byte(c.text)}})), "minute-check", c.seen)
			var got []string
			for _, check := range checks {
				for _, m := range check.Messages {
					got = append(got, fmt.Sprintf("%d %s %s:%d", check.Number, check.Outcome, m.File, m.Line))
				}
			}
			same(t, 10, len(checks))
			same(t, c.want, got)
		})
	}
}
