package config

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/skillbus/skillbus/pkg/skill"
)

// checkPasted finds what a web page or a word processor leaves in a file. YAML
// would blame another line for it, or take it for part of a value.
func checkPasted(path string, data []byte) error {
	text := skill.Text(data)
	for _, leftover := range [][2]string{
		{"^```", "this is a Markdown fence; remove the ``` lines"},
		{`^[ -]*(\w+: *)?\x{a0}`, "there is a no-break space here; type a plain space in its place"},
		{`^ *(- +|(- +)?\w+: +)\[?[‘“]`, "the value is in curly quotes; use ' or \""},
	} {
		if at := regexp.MustCompile("(?m)" + leftover[0]).FindStringIndex(text); at != nil {
			return fmt.Errorf("%s:%d: %s", path, 1+strings.Count(text[:at[0]], "\n"), leftover[1])
		}
	}
	return nil
}

// explain rewrites the YAML library's errors in the file's terms, not Go's.
func explain(path string, err error) error {
	text := err.Error()
	for _, rewrite := range [][2]string{
		{`^yaml: (unmarshal errors:\n)?`, ""},
		{`field (\S+) not found in type \S+`, `unknown key "$1"; check its spelling and indentation against docs/configuration.md`},
		{`cannot unmarshal !!\w+ (.*) into time\.Duration`, `$1 is not a duration; write it with the unit s, m or h, such as 90s or 12h`},
		{`cannot unmarshal !!(\w+)( .*)? into \S+`, `this key takes no value like$2 ($1); see docs/configuration.md`},
		{`found character that cannot start any token`, `a character here cannot start YAML; indent with spaces, not tabs, and quote the value`},
		{`found unknown escape character|did not find expected hexdecimal number`, `a backslash in double quotes starts an escape; put the value in single quotes`},
		{`(invalid|incomplete) .*UTF-8 .*`, `the file is not UTF-8; save it as that`},
	} {
		text = regexp.MustCompile(rewrite[0]).ReplaceAllString(text, rewrite[1])
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if numbered, ok := strings.CutPrefix(strings.TrimSpace(line), "line "); ok {
			lines[i] = path + ":" + numbered
		} else {
			lines[i] = path + ": " + line
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
