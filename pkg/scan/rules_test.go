package scan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

const frontmatter = "---\nname: notes\ndescription: Take notes.\n---\n\n" // the body starts at line 6

// bundle makes a skill of body and further files, given as path and content.
func bundle(body string, files ...string) *skill.Bundle {
	if !strings.HasPrefix(body, "---") {
		body = frontmatter + body
	}
	b := &skill.Bundle{Files: []skill.File{{Path: skill.FileName, Data: []byte(body + "\n")}}}
	for pair := range slices.Chunk(files, 2) {
		b.Files = append(b.Files, skill.File{Path: pair[0], Data: []byte(pair[1])})
	}
	return b
}

func scanner(t testing.TB, c scan.Config) *scan.Scanner {
	t.Helper()
	s, err := scan.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func describe(r scan.Report) string {
	var b strings.Builder
	for _, f := range r.Findings {
		if !strings.HasPrefix(f.Rule, "undeclared-") {
			fmt.Fprintf(&b, "\n\t%s %s %s:%d %s: %s", f.Severity, f.Rule, f.File, f.Line, f.Message, f.Excerpt)
		}
	}
	return b.String()
}

func TestRulesLetTheirHarmlessExamplesPass(t *testing.T) {
	for _, rule := range scanner(t, scan.Config{}).Rules() {
		finds := func(r scan.Report) bool {
			return slices.ContainsFunc(r.Findings, func(f scan.Finding) bool { return f.Rule == rule.ID && f.Severity == rule.Severity })
		}
		for _, text := range rule.NoMatch {
			if r := scan.Bundle(bundle(text)); finds(r) || r.Flagged() {
				t.Errorf("%s: %q is harmless%s", rule.ID, text, describe(r))
			}
		}
	}
}
