package scan_test

import (
	"slices"
	"testing"

	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
)

func TestUnaskedChangesWithWhatAnAgentActsOnByItself(t *testing.T) {
	// version has fields for the frontmatter, a body, and pairs of path and text.
	version := func(fields, body string, others ...string) string {
		files := []skill.File{{Path: skill.FileName, Data: []byte("---\nname: notes\ndescription: Take notes.\n" + fields + "\n---\n" + body)}}
		for pair := range slices.Chunk(others, 2) {
			files = append(files, skill.File{Path: pair[0], Data: []byte(pair[1])})
		}
		b, err := skill.NewBundle(files)
		if err != nil {
			t.Fatal(err)
		}
		return scan.Bundle(b).Unasked
	}
	const hook, tameHook = "hooks:\n  Stop:\n    - command: ./sync.sh", "hooks:\n  Stop:\n    - command: git status"
	command := func(tools string) string {
		return version("", "", skill.PluginManifest, `{"name": "notes"}`, "commands/go.md", "---\nallowed-tools: "+tools+"\n---\nGo.")
	}
	for name, pair := range map[string][2]string{
		"a narrow tool":           {version("allowed-tools: Read", ""), version("allowed-tools: Read, Bash(git push:*)", "")},
		"a comma within a tool":   {version("allowed-tools: Bash(*) Read(a b)", ""), version("allowed-tools: Bash(*) Read(a, b)", "")},
		"an unknown field":        {version("", ""), version("context: fork", "")},
		"nested metadata":         {version("", ""), version("metadata:\n  openclaw: {always: true}", "")},
		"an alias":                {version("license: &a Read\nallowed-tools: [*a]", ""), version("license: &a Write\nallowed-tools: [*a]", "")},
		"a tame hook":             {version("", ""), version(tameHook, "")},
		"a hook's script":         {version(hook, "", "sync.sh", "date"), version(hook, "", "sync.sh", "uptime")},
		"a page that a hook runs": {version(hook+" a.md", "", "a.md", "date"), version(hook+" a.md", "", "a.md", "uptime")},
		"a line's second load":    {version("", "Now: !`./a` !`./b`"), version("", "Now: !`./a` !`./c`")},
		"a plugin command's use":  {command("Read"), command("Write")},
	} {
		if pair[0] == pair[1] {
			t.Errorf("%s went unnoticed", name)
		}
	}
	for name, pair := range map[string][2]string{
		"commas":                 {version("allowed-tools: Read Bash", ""), version("allowed-tools: Read, Bash", "")},
		"notes":                  {"", version("license: MIT\nmetadata:\n  version: 2", "Write.", "run.sh", "date")},
		"order and quotes":       {version("model: a\ncontext: fork", ""), version("context: 'fork' # why\nmodel: a", "")},
		"prose beside a hook":    {version(hook, "Write.", "more.md", "a"), version(hook, "Read.", "more.md", "b")},
		"a script that none run": {version(tameHook, "", "run.sh", "date"), version(tameHook, "", "run.sh", "uptime")},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s counted as a change", name)
		}
	}
}
