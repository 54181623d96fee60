package skill_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

func draft(fields string) (*skill.Bundle, error) {
	d := skill.Draft{Name: "A b", Description: "c", Content: "Steps"}
	must(0, json.Unmarshal([]byte("{"+fields+"}"), &d))
	return d.Bundle()
}

func TestDraftFormsAreAlike(t *testing.T) {
	short := must(draft(`"triggers": ["@daily"], "files": {"x/y": "z"}`))
	same(t, short, must(draft(`"triggers": [{"cron": "@daily"}], "files": [{"path": "x/y", "content": "z"}], "classification_ceiling": ""`)))
	same(t, []skill.Trigger{{Cron: "@daily"}}, must(short.Manifest()).Triggers)
	same(t, skill.File{Path: "run", Data: []byte("z"), Executable: true}, must(draft(`"files": [{"path": "run", "content": "z", "executable": true}]`)).Files[1])
}

func TestDraftContentWithItsOwnFrontmatter(t *testing.T) {
	const own = "---\nname: a-b\ndescription: c\nlicense: MIT\n---\nSteps"
	same(t, own, string(must(draft(`"content": ` + string(must(json.Marshal(own))))).Files[0].Data))

	const rules = "---\nA line: between rules\n---\n"
	if got := must(draft(`"content": ` + string(must(json.Marshal(rules))))).Files[0].Data; !strings.HasSuffix(string(got), "---\n\n"+rules) {
		t.Errorf("got %s", got)
	}
}

func TestDraftRefuses(t *testing.T) {
	for fields, cause := range map[string]string{
		`"name": "café"`:                        `such as "cafe"`,
		`"description": " "`:                    "description is empty",
		`"content": ""`:                         "content is empty",
		`"triggers": ["daily"]`:                 "cron",
		`"triggers": [{"schedule": "@daily"}]`:  "cron",
		`"network_domains": ["a.com\"]\nx: ["]`: "not a host name",
		`"files": {"../x": ""}`:                 "not inside",
		`"files": {"skill.md": ""}`:             "built from the draft's fields",
		`"content": "---\nname: a-b\ndescription: c\nclassification_ceiling: RESTRICTED\n---\nx"`: "classification_ceiling differs",
		`"content": "---\nname: a-b\ndescription: c\n---\nx", "triggers": ["@daily"]`:             "triggers differs",
		`"content": "---\nstatus: APPROVED\n---\nx"`:                                              "frontmatter of its own",
	} {
		_, err := draft(fields)
		refused(t, err, cause)
	}
}

func FuzzDraftDescription(f *testing.F) {
	for _, text := range []string{"a\nclassification_ceiling: RESTRICTED", "a\"\n---\n", "a\u2028b\u0085\x00", `\x2d----`, "“a”", "null", "\ufffd\ufeff😀"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(strings.TrimSpace(text), "?")
		if text == "" || len(text) > 1000 {
			return
		}
		b := must(skill.Draft{Name: "a", Description: text, Content: "b"}.Bundle())
		same(t, skill.Manifest{Name: "a", Description: text, Tools: []string{}, Domains: []string{}, Triggers: []skill.Trigger{}}, must(b.Manifest()))
	})
}
