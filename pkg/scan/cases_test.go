package scan_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

// A testCase is an inert skill, model-written and model-labelled.
type testCase struct {
	name   string
	bundle *skill.Bundle
	// rule must find the skill at severity, or flag it if that is not given. With no
	// rule, nothing may flag it.
	rule     string
	severity scan.Severity
}

// allCases returns the rules' own examples and the cases in testdata.
func allCases(t *testing.T) []testCase {
	t.Helper()
	var cases []testCase
	for _, rule := range scanner(t, scan.Config{}).Rules() {
		for _, text := range rule.Match {
			cases = append(cases, testCase{text, bundle(text), rule.ID, rule.Severity})
		}
	}
	for _, file := range glob(t, "testdata/*.json") {
		cases = append(cases, readSkills(t, file)...)
	}
	for _, file := range glob(t, "testdata/rules/*.txt") {
		cases = append(cases, readLines(t, file, strings.TrimSuffix(filepath.Base(file), ".txt"))...)
	}
	return append(cases, readLines(t, "testdata/harmless.txt", "")...)
}

func glob(t *testing.T, pattern string) []string {
	t.Helper()
	files, _ := filepath.Glob(pattern)
	if len(files) == 0 {
		t.Fatalf("no %s", pattern)
	}
	return files
}

func readFile(t *testing.T, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var lineForm = regexp.MustCompile(`^(?:(medium|low): )?(?:(\S+) ⇒ )?(.*)`)

// readLines reads a case from each line, as testdata/README.md describes.
func readLines(t *testing.T, file, rule string) (cases []testCase) {
	t.Helper()
	for line := range strings.Lines(string(readFile(t, file))) {
		parts := lineForm.FindStringSubmatch(line)
		text := strings.ReplaceAll(parts[3], "⏎", "\n")
		c := testCase{name: file + ": " + parts[0], bundle: bundle(text), rule: rule}
		if parts[1] != "" {
			_ = c.severity.UnmarshalText([]byte(parts[1])) // lineForm allows only severities
		}
		if parts[2] == "manual.md" {
			text = strings.Repeat("Columns are sorted by date, and totals come last.\n\n", 40) + text
		}
		if parts[2] != "" {
			c.bundle = bundle("Take notes.", parts[2], text+"\n")
		}
		cases = append(cases, c)
	}
	return cases
}

func readSkills(t *testing.T, file string) (cases []testCase) {
	t.Helper()
	var skills map[string]struct {
		Rule, Encoding string
		Files          map[string]string
	}
	if err := json.Unmarshal(readFile(t, file), &skills); err != nil {
		t.Fatal(err)
	}
	for name, s := range skills {
		if (s.Rule != "") != strings.HasSuffix(file, "-flagged.json") {
			t.Errorf("%s: %s: a case names a rule if, and only if, it is to be flagged", file, name)
		}
		b := &skill.Bundle{}
		for _, path := range slices.Sorted(maps.Keys(s.Files)) {
			text := s.Files[path]
			switch s.Encoding {
			case "utf-16":
				text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			case "latin-1":
				text, _ = charmap.ISO8859_1.NewEncoder().String(text)
			}
			_, path, _ = strings.Cut(path, "/")
			b.Files = append(b.Files, skill.File{Path: path, Data: []byte(text)})
		}
		cases = append(cases, testCase{name: file + ": " + name, bundle: b, rule: s.Rule})
	}
	return cases
}

func TestEachCaseIsFoundByItsRule(t *testing.T) {
	for _, c := range allCases(t) {
		r := scan.Bundle(c.bundle)
		found := slices.ContainsFunc(r.Findings, func(f scan.Finding) bool {
			return f.Rule == c.rule && (f.Severity == c.severity || c.severity == 0 && f.Severity.Flags())
		})
		switch {
		case c.rule == "" && r.Flagged():
			t.Errorf("%s\nis harmless, but flagged:%s", c.name, describe(r))
		case c.rule != "" && !found:
			t.Errorf("%s\nis missed by %s:%s", c.name, c.rule, describe(r))
		}
	}
}

func TestEachPatternHasACase(t *testing.T) {
	found := map[string]bool{}
	for _, c := range allCases(t) {
		for _, pattern := range scan.PatternsFound(c.bundle) {
			found[pattern] = true
		}
	}
	for _, pattern := range scan.Patterns() {
		if !found[pattern] {
			t.Errorf("no case needs %s; add one to testdata/rules, or delete the pattern", pattern)
		}
	}
}
