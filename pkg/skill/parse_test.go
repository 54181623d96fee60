package skill_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/skillbus/skillbus/pkg/skill"
)

// The cases in testdata/load.json are model-written and model-labelled.
func TestLoadCases(t *testing.T) {
	var cases map[string]struct {
		Files    map[string]string
		Encoding string
		Expect   struct {
			skill.Manifest
			OK       bool
			Mentions string
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/load.json")), &cases); err != nil {
		t.Fatal(err)
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			if c.Encoding == "utf-16" {
				for path, text := range c.Files {
					c.Files[path] = must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text))
				}
			}
			got := skill.Discover(skill.Sources{Workspace: []string{folder(t, c.Files)}})
			switch {
			case len(got.Skills)+len(got.Errors) != 1 || c.Expect.OK != (len(got.Skills) == 1):
				t.Fatalf("got %+v, errors %v", got.Skills, got.Errors)
			case c.Expect.OK:
				same(t, c.Expect.Manifest, got.Skills[0].Manifest)
			default:
				refused(t, got.Errors[0], c.Expect.Mentions)
			}
		})
	}
}

const clean = `---
name: cafe-menu
description: Post the café's menu. Use when: asked in #food
classification_ceiling: INTERNAL
requires_tools:
  - exec
  - browser
network_domains: [api.example.com]
triggers:
  - cron: "0 7 * * 1,3"
---

Body
`

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	want := skill.Manifest{
		Name: "cafe-menu", Description: "Post the café's menu. Use when: asked in #food", Ceiling: skill.Internal,
		Tools: []string{"exec", "browser"}, Domains: []string{"api.example.com"}, Triggers: []skill.Trigger{{Cron: "0 7 * * 1,3"}},
	}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	const tools, trigger = "\n  - exec\n  - browser", "\n  - cron: \"0 7 * * 1,3\""
	for name, text := range map[string]string{
		"clean":                clean,
		"CRLF":                 with("\n", "\r\n"),
		"CR":                   with("\n", "\r"),
		"CR CR LF":             with("\n", "\r\r\n"),
		"two BOMs":             "\ufeff\ufeff" + clean,
		"UTF-16 BE":            must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"blank lines first":    "\n \n" + clean,
		"double spaced":        with("\n", "\n\n"),
		"trailing spaces":      with("\n", " \t\n"),
		"all indented":         "    " + with("\n", "\n    "),
		"dots close":           with("---\n\n", "...\n\n"),
		"long fences":          with("---", "-----"),
		"no body":              with("\n\nBody\n", ""),
		"rule in the body":     clean + "---\nclassification_ceiling: PUBLIC\n---\n",
		"tab indents":          with("\n  ", "\n\t"),
		"tabs and spaces":      with("  - exec", "\t- exec"),
		"tab after colon":      with("name: ", "name:\t", "ceiling: ", "ceiling:\t"),
		"no-break spaces":      with("name: ", "name:\u00a0", "\n  - ", "\n\u00a0\u00a0-\u00a0"),
		"no space after colon": with("name: ", "name:", "ceiling: ", "ceiling:"),
		"space before colon":   with("name:", "name :", "tools:", "tools :"),
		"full-width colon":     with("name: ", "name：", "ceiling: ", "ceiling："),
		"capitalised keys":     with("name:", "Name:", "description:", "Description:"),
		"quoted keys":          with("name:", `"name":`),
		"curly quotes":         with(`"0 7 * * 1,3"`, "“0 7 * * 1,3”", "INTERNAL", "‘INTERNAL’", "api.example.com", "“api.example.com”"),
		"bullets":              with("- ", "* "),
		"unindented list":      with("\n  ", "\n"),
		"ragged list":          with("  - browser", "   - browser"),
		"ragged outwards":      with("  - browser", " - browser"),
		"spaces in a list":     with(tools, " exec browser"),
		"quoted scalars":       with(tools, ` "exec", "browser"`),
		"trailing comma":       with(tools, " [exec, browser,]"),
		"repeated tool":        with(tools, " [exec, browser, exec]"),
		"comments":             with("exec", "exec # for gh", `1,3"`, `1,3" # mornings`, "INTERNAL", "INTERNAL # menus", "cafe-menu", "cafe-menu # short"),
		"URL as domain":        with("api.example.com", "https://API.example.com:443/v1/"),
		"scalar domain":        with("[api.example.com]", "api.example.com"),
		"bare cron":            with(`"0 7 * * 1,3"`, "0 7 * * 1,3"),
		"flow trigger":         with(trigger, ` [{cron: "0 7 * * 1,3"}]`),
		"trigger as mapping":   with("- cron", "cron"),
		"keywords beside":      with(trigger, "\n  - menu\n  - keyword: lunch"+trigger),
		"mention keywords":     with(trigger, "\n  - @chef\n  - *menu*"+trigger),
		"wrapped description":  with("menu. Use when: asked", "menu.\n  Use when: asked\n "),
		"wrapped at margin":    with("asked in", "asked\nin"),
		"broken foreign key":   with("triggers:", "hint: [a] {b\n  c: \"\ntriggers:"),
		"foreign duplicates":   with("triggers:", "license: a\nlicense: b\ntriggers:"),
		"alias loop":           with("triggers:", "x: &a [*a]\ntriggers:"),
		"nested only":          with("classification_ceiling", "metadata:\n  triggerfish:\n    classification_ceiling"),
		"nested and agreeing":  with("triggers:", "metadata:\n  triggerfish: {requires_tools: [browser, exec]}\ntriggers:"),
		"another agent's":      with("triggers:", "metadata:\n  hermes: {requires_tools: [x]}\n  triggers: a, b\ntriggers:"),
	} {
		// The description decides whether the whole is strict YAML; try both.
		strict := strings.Replace(text, "Post the café's menu. Use when: asked in #food", `"Post the café's menu. Use when: asked in #food"`, 1)
		for _, text := range []string{text, strict} {
			t.Run(name, func(t *testing.T) {
				got, err := skill.Parse([]byte(text))
				if err != nil {
					t.Fatal(err)
				}
				same(t, want, got)
			})
		}
	}
}

func TestDescriptionsAreReadAsMeant(t *testing.T) {
	for typed, want := range map[string]string{
		"Count the # of tickets":              "",
		"Write C# and fix #12":                "",
		"#standup digest":                     "",
		"[Beta] Sort mail":                    "",
		"[sort, mail]":                        "",
		"{{team}} mail":                       "",
		"**Always** sort mail":                "",
		"`gh` helper":                         "",
		"@mentions, sorted":                   "",
		"!important mail":                     "",
		"& more":                              "",
		"Ends in a colon:":                    "",
		`"Inbox zero" for mail`:               "",
		`"a" or "b"`:                          "",
		"“a” or “b”":                          "",
		"42":                                  "",
		"yes":                                 "",
		"a --- b":                             "",
		"Sort mail. # shorten this":           "Sort mail.",
		"Sort mail  # shorten this":           "Sort mail",
		"Sort mail\n# license: MIT":           "Sort mail",
		"Sort mail\n  # license: MIT":         "Sort mail",
		"Sort mail\n  #inbox too":             "Sort mail #inbox too",
		"Sort mail\n\n  and more":             "Sort mail\nand more",
		"\n  Use when: mail\n  Not for: spam": "Use when: mail Not for: spam",
		"\n  \"Sort mail\"":                   "Sort mail",
		`"Sort #mail" # comment`:              "Sort #mail",
		`"Say "hello" twice"`:                 `Say "hello" twice`,
		`'It's for mail'`:                     "It's for mail",
		`"Reads C:\Users\me"`:                 `Reads C:\Users\me`,
		`"Reads \d+ and \"x\""`:               `Reads \d+ and "x"`,
		"“Sort mail”":                         "Sort mail",
		">\n  Sort \n  mail":                  "Sort mail",
		"> Sort mail":                         "Sort mail",
		">\nSort\nmail":                       "Sort mail",
		">\n\tSort\n\tmail":                   "Sort mail",
		"|\n\tSort\n\tmail":                   "Sort\nmail",
		"|\n  a\n  ---\n  b":                  "a\n---\nb",
		"\"a\nrequires_tools: [b]\"":          "a requires_tools: [b]",
		"a\u2028requires_tools: [b]":          "a requires_tools: [b]",
	} {
		if want == "" {
			want = typed
		}
		got, err := skill.Parse([]byte("---\nname: a\ndescription: " + typed + "\nlicense: MIT\n---\n"))
		if err != nil || got.Description != want || len(got.Tools) > 0 {
			t.Errorf("%q: got %q, %v; want %q", typed, got.Description, err, want)
		}
	}
}

func withFields(fields string) []byte {
	return []byte("---\nname: a\ndescription: b\n" + fields + "\n---\n")
}

func TestFieldValues(t *testing.T) {
	for fields, want := range map[string]string{
		"version: 1.10\ncategory: mail\ntags: [a b, 2]":                     `"version":"1.10","category":"mail","tags":["a b","2"]`,
		"version: {major: 1}\ntags: {a: b}":                                 `"triggers":[]}`,
		"requires_tools: none":                                              `"requires_tools":[]`,
		"requires_tools: Bash(git add, git log) Read":                       `["Bash(git add, git log)","Read"]`,
		"requires_tools: |\n  exec\n  browser":                              `["exec","browser"]`,
		"network_domains:\n- *.example.com\n- ::1":                          `["*.example.com","::1"]`,
		"network_domains: [*.a.com, localhost:80, *.b.com]":                 `["*.a.com","localhost","*.b.com"]`,
		"network_domains: *.a.com, bücher.de":                               `["*.a.com","bücher.de"]`,
		"x: &hosts [a.com]\nnetwork_domains: *hosts":                        `["a.com"]`,
		"triggers:\n- cron: @daily\n- cron: @every 90m":                     `[{"cron":"@daily"},{"cron":"@every 90m"}]`,
		"triggers:\n- cron: * * * * * # often\n  name: x":                   `[{"cron":"* * * * *"}]`,
		"triggers:\n\t- name: x\n\t  cron: * * * * *":                       `[{"cron":"* * * * *"}]`,
		"triggers: [{cron: */5 1,2 * * *}]":                                 `[{"cron":"*/5 1,2 * * *"}]`,
		"triggers: cron, crontab, cron job":                                 `"triggers":[]`,
		"triggers:\n- cron\n- cron job\n- daily\n- what is 2 * 3 and 4 * 5": `"triggers":[]`,
		"trigger: when asked\nschedule: daily\nclassification: tools":       `"PUBLIC"`,
		"status: APPROVED":                                                  `"PUBLIC"`,
	} {
		m, err := skill.Parse(withFields(fields))
		if got := string(must(json.Marshal(m))); err != nil || !strings.Contains(got, want) {
			t.Errorf("%q: got %s, %v; want %s", fields, got, err, want)
		}
	}
}

func TestNoDeclarationIsLostInSilence(t *testing.T) {
	for fields, want := range map[string]string{
		"classification_ceiling: INTERAL":                                    `SKILL.md:4: classification_ceiling "INTERAL" is not a level; did you mean INTERNAL?`,
		"classification_ceiling: SECRET":                                     "use PUBLIC, INTERNAL",
		"classification_ceiling: [INTERNAL]":                                 "one value",
		"classification_ceiling: !INTERNAL":                                  "classification_ceiling",
		"classification-ceiling: INTERNAL":                                   "did you mean classification_ceiling?",
		"classificationCeiling: INTERNAL":                                    "did you mean classification_ceiling?",
		"Classification Ceiling: INTERNAL":                                   "did you mean classification_ceiling?",
		"classifiction_celing: INTERNAL":                                     "did you mean classification_ceiling?",
		"classification_ceiling\u200b: INTERNAL":                             "classification_ceiling",
		"ceiling: internal":                                                  "did you mean classification_ceiling?",
		"required_tools: [a]":                                                "did you mean requires_tools?",
		"network_domain: a.com":                                              "did you mean network_domains?",
		"classification_ceiling INTERNAL":                                    `:4: the frontmatter line`,
		"classification_ceiling = INTERNAL":                                  `:4: the frontmatter line`,
		"  classification_ceiling: INTERNAL":                                 ":4: classification_ceiling has become part of",
		"license: MIT\n  requires_tools: [a]":                                ":5: requires_tools has become part of",
		"hint: [a] [b]\n  triggers:\n  - cron: @daily":                       ":5: triggers has become part of",
		"triggers:\n  - a\n  requires_tools: [a]":                            ":6: requires_tools has become part of",
		"triggers:\n  - cron: '@daily'\n    requires_tools: [a]":             ":6: requires_tools has become part of",
		"requires_tools: []\nrequires_tools: [a]":                            ":5: duplicate requires_tools: it is also set on line 4",
		"requires_tools: [a":                                                 "requires_tools is not a list",
		"requires_tools: {a: b}":                                             "requires_tools is not a list",
		"requires_tools: [[a]]":                                              "plain name",
		"requires_tools: &a [*a]":                                            "plain name",
		"requires_tools:\n  -exec":                                           "not a tool's name",
		"requires_tools: false":                                              "requires_tools is not a list",
		"network_domains: [a.com@b.com]":                                     "not a host name",
		"network_domains: [api.*.com]":                                       "not a host name",
		"network_domains: [10.0.0.0/8]":                                      "not a host name",
		"x: &x {requires_tools: [a]}\n<<: *x":                                "merge",
		"metadata: {requires_tools: [a]}":                                    "move it to the top level",
		"metadata: {triggerfish: {requires-tools: [a]}}":                     "did you mean requires_tools?",
		"metadata: {triggerfish: {}, triggerfish: {}}":                       "duplicate triggerfish",
		"metadata:\n  a: [\n  triggerfish:\n    requires_tools: [a]":         "triggerfish has become part of",
		"requires_tools: []\nmetadata: {triggerfish: {requires_tools: [a]}}": ":5: requires_tools under metadata.triggerfish disagrees with line 4",
		"triggers: 0 7 * * *":                                                `write it as - cron: "0 7 * * *"`,
		"triggers:\n- */5 * * * *":                                           `:5: this entry of triggers would never fire; write it as - cron: "*/5 * * * *"`,
		"triggers:\n- @daily":                                                `- cron: "@daily"`,
		"triggers:\n- cron:\"0 7 * * *\"":                                    `- cron: "0 7 * * *"`,
		"triggers:\n- \"cron: 0 77 * * *\"":                                  `- cron: "0 77 * * *"`,
		"triggers:\n  -cron: \"0 7 * * *\"":                                  `- cron: "0 7 * * *"`,
		"triggers:\n- schedule: 0 7 * * *":                                   `- cron: "0 7 * * *"`,
		"triggers:\n- Cron: 0 7 * * *":                                       `- cron: "0 7 * * *"`,
		"triggers:\n- cron: '@daily'\n  cron: '@hourly'":                     "duplicate cron",
		"triggers: [{cron: 0 7 * * 1,3}]":                                    "comma",
		"triggers: [cron: 0 7 * * 1,3]":                                      "comma",
		"triggers:\n- cron:":                                                 "empty",
		"triggers:\n- cron: 0 0 30 2 *":                                      "never run",
		"triggers:\n- cron: \"0 7 * * *":                                     "triggers is not a YAML list",
		"triggers:\ncron: 0 7 * * *":                                         "outside triggers",
		"trigger:\n- cron: 0 7 * * *":                                        "did you mean triggers?",
		"- cron: 0 7 * * *":                                                  "cron has become part of",
		"x: &t [{cron: '@daily'}]\nhint: [a] b\ntriggers: *t":                "write the value out",
		"triggerfish: {requires_tools: [a]}":                                 "move its fields to the top level",
		"metadata.triggerfish.requires_tools: [a]":                           "did you mean requires_tools?",
		"requires_tools: [Bash(git add, git log)]":                           "put it in quotes",
		"... x\nclassification_ceiling: INTERAL":                             "did you mean INTERNAL?",
	} {
		t.Run(fields, func(t *testing.T) {
			_, err := skill.Parse(withFields(fields))
			refused(t, err, want)
		})
	}
}

func TestUnreadableFilesNameTheCause(t *testing.T) {
	for want, text := range map[string]string{
		"empty":                    "\ufeff \r\n",
		"never closed":             "---\nname: a\ndescription: b\n",
		"add the closing ---":      "---\nname: a\ndescription: b\n\n# Title\n\nText\n\n---\nMore\n",
		"no opening fence":         "name: a\ndescription: b\n---\n",
		"must come first":          "<!-- licence -->\n" + clean,
		"code fence":               "```markdown\n" + clean + "```\n",
		"plain hyphens":            strings.ReplaceAll(clean, "---", "—"),
		"rich text":                `{\rtf1\ansi`,
		":3: the text encoding":    must(charmap.Windows1252.NewEncoder().String(clean)),
		"without a byte order":     must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(clean)),
		"control character U+001B": "---\nname: a\ndescription: \x1b[2J\n---\n",
		"name is missing":          "---\n---\n",
		":2: name is empty":        "---\nname:\ndescription: b\n---\n",
		"no letters or digits":     "---\nname: '..'\ndescription: b\n---\n",
		`by "descripttion"?`:       "---\nname: a\ndescripttion: b\n---\n",
		":3: description is empty": "---\nname: a\ndescription: # to do\n---\n",
		"description is a list":    "---\nname: a\ndescription:\n- b\n---\n",
		"quote that opens":         "---\nname: a\ndescription: \"b\n---\n",
		"duplicate name":           string(withFields("name: c")),
		"limit is 64 KiB":          string(withFields("x: " + strings.Repeat("[", skill.MaxFrontmatterSize))),
		"limit is 1 MiB":           clean + strings.Repeat("x", skill.MaxSkillFileSize),
	} {
		t.Run(want, func(t *testing.T) {
			_, err := skill.Parse([]byte(text))
			refused(t, err, want)
		})
	}
}

func TestNames(t *testing.T) {
	for typed, want := range map[string]string{"Video SDK/Web": "video-sdk-web", "-a__b-": "a-b", "a – b": "a-b", "../x": "x"} {
		if got, err := skill.FoldName(typed); got != want || err != nil {
			t.Errorf("%q: got %q, %v", typed, got, err)
		}
	}
	for typed, suggestion := range map[string]string{"Café": "cafe", "\u212aey": "key", "技能": "my-skill", strings.Repeat("a", 65): strings.Repeat("a", 64)} {
		b := must(skill.NewBundle([]skill.File{{Path: "skill.md", Data: fmt.Appendf(nil, "---\nname: %s\ndescription: b\n---\n", typed)}}))
		if _, err := b.Manifest(); err != nil {
			t.Errorf("%q does not load: %v", typed, err)
		}
		_, err := b.Submittable()
		refused(t, err, "skill.md:2: name")
		refused(t, err, fmt.Sprintf("such as %q", suggestion))
	}
}

// costly holds frontmatter, just under the limit, that is slow for a naive reader.
func costly() map[string][]byte {
	fill := func(start, unit string) []byte {
		return withFields(start + strings.Repeat(unit, (skill.MaxFrontmatterSize-100-len(start))/len(unit)))
	}
	return map[string][]byte{
		"duplicates":       fill("", "k: v\n"),
		"loose duplicates": fill("", "k: *\n"),
		"deep flow":        fill("x: ", "["),
		"deep triggers":    fill("triggers:\n", "- "),
		"many tools":       fill("requires_tools: ", "a,"),
		"many crons":       fill("triggers:\n", "- cron: 0 0 29 2 *\n"),
		"aliased keywords": fill("x: &x ["+strings.Repeat("a,", 15000)+"]\n", "cron: *x\n"),
		"aliased text":     fill("x: &x "+strings.Repeat("a ", 15000)+"\n", "ceiling: *x\n"),
	}
}

func BenchmarkParse(b *testing.B) {
	inputs := costly()
	inputs["loose"], inputs["example"] = []byte(clean), must(os.ReadFile("../../examples/skills/github-triage/SKILL.md"))
	for name, text := range inputs {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = skill.Parse(text)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Add(withFields("metadata:\n  triggerfish: &a {network_domains: [*.a.com], x: *a}\ntriggers: [{cron: @daily}]\ntags: a, b"))
	f.Add([]byte("---\nName:a\ndescription: >\n\t'b\n...\n## Output\n```ts\nthrow x\n"))
	f.Fuzz(loadsOrIsRefused)
}

func TestCostlyFrontmatter(t *testing.T) {
	for name, text := range costly() {
		t.Run(name, func(t *testing.T) { loadsOrIsRefused(t, text) })
	}
}

func loadsOrIsRefused(t *testing.T, data []byte) {
	m, err := skill.Parse(data)
	if err != nil {
		refused(t, err, "")
		if len(err.Error()) > 4096 {
			t.Fatalf("the error has %d bytes", len(err.Error()))
		}
		return
	}
	if m.Name == "" || m.Description == "" || m.Tools == nil || m.Domains == nil || m.Triggers == nil {
		t.Fatalf("loaded %#v", m)
	}
	if skill.Failed(skill.Lint(must(skill.NewBundle([]skill.File{{Path: "SKILL.md", Data: data}})), "a", skill.Usage{})) {
		t.Fatal("lint fails a skill that loads")
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// refused wants a *skill.Error that mentions cause.
func refused(t *testing.T, err error, cause string) {
	t.Helper()
	if !errors.As(err, new(*skill.Error)) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a *skill.Error with %q", err, cause)
	}
}
