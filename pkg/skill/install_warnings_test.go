package skill_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

func skillText(name, body string) string {
	return "---\nname: " + name + "\ndescription: Greets.\n---\n" + body + "\n"
}

func bundleOf(name, body string, files ...string) *skill.Bundle {
	all := []skill.File{{Path: skill.FileName, Data: []byte(skillText(name, body))}}
	for i := 0; i < len(files); i += 2 {
		all = append(all, skill.File{Path: files[i], Data: []byte(files[i+1])})
	}
	return must(skill.NewBundle(all))
}

func wantInstallWarning(t *testing.T, b *skill.Bundle, dir, want string) {
	t.Helper()
	warnings := skill.InstallWarnings(b, dir)
	if got := fmt.Sprint(warnings); want == "" && len(warnings) > 0 || !strings.Contains(got, want) {
		t.Errorf("got %s, want %q", got, want)
	}
}

func TestInstallWarnings(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		bundle *skill.Bundle
		want   string
	}{
		"shared script":     {bundleOf("greet", "", "run.sh", `. "$(dirname "$0")/../_shared/lib.sh"`), `run.sh 1 "../_shared/lib.sh" is outside`},
		"link":              {bundleOf("greet", "See [tools](../../TOOLS.md)."), `SKILL.md 5 "../../TOOLS.md"`},
		"from the top":      {bundleOf("greet", "```\nsh ${CLAUDE_SKILL_DIR}/../x/run\n```"), `"../x/run"`},
		"neighbour's code":  {bundleOf("greet", "Run `../other/run.py`."), "is outside"},
		"python parents":    {bundleOf("greet", "", "scripts/a.py", "lib = Path(__file__).resolve().parents[2]"), "above the skill's folder"},
		"plugin root":       {bundleOf("greet", "Run ${CLAUDE_PLUGIN_ROOT}/bin/x."), "CLAUDE_PLUGIN_ROOT is set only"},
		"plugin variable":   {bundleOf("greet", "", "a.py", `os.environ["CLAUDE_PLUGIN_ROOT"]`), "CLAUDE_PLUGIN_ROOT is set only"},
		"spelling":          {bundleOf("Greet Me", ""), `is read as "greet-me"`},
		"old folder":        {bundleOf("greet", "Run ~/.claude/skills/hello/run.sh.", "run.sh", ""), `names the folder "hello"`},
		"LFS":               {bundleOf("greet", "", "a.png", "version https://git-lfs.github.com/spec/v1\noid sha256:1\n"), "git lfs pull"},
		"swallowed":         {bundleOf("greet", "", "wave/SKILL.md", skillText("wave", "")), "wave/SKILL.md 0 this skill becomes"},
		"reserved":          {bundleOf("synced", ""), "Claude Code reserves"},
		"device as a name":  {bundleOf("con", ""), "Windows cannot hold a folder"},
		"device as a file":  {bundleOf("greet", "", "docs/AUX.md", ""), `the name "AUX.md"`},
		"many":              {bundleOf("greet", "", "a:", "", "b?", "", "c.", "", "d /e", "", "f|", ""), "(and 2 more"},
		"inside":            {bundleOf("greet", "", "scripts/a.sh", `cat "$(dirname "$0")/../data.txt"`, "docs/a.md", "[up](../SKILL.md)"), ""},
		"python inside":     {bundleOf("greet", "", "scripts/a.py", "top = Path(__file__).parent.parent"), ""},
		"example":           {bundleOf("greet", "Refuse `../../etc/passwd` and a/.../b.md.\n```js\njoin(__dirname, '../a.js')\n```"), ""},
		"another skill":     {bundleOf("greet", "See [wave](../wave/SKILL.md)."), ""},
		"about plugins":     {bundleOf("greet", "Use ${CLAUDE_PLUGIN_ROOT} in hooks.", "a.py", `print("${CLAUDE_PLUGIN_ROOT}/x")`), ""},
		"with a fallback":   {bundleOf("greet", "", "a.sh", `cd "${CLAUDE_PLUGIN_ROOT:-.}/x"`, "a.js", `process.env.CLAUDE_PLUGIN_ROOT || "."`), ""},
		"a plugin":          {bundleOf("greet", "${CLAUDE_PLUGIN_ROOT}/x", skill.PluginManifest, "{}", "skills/a/SKILL.md", skillText("a", "")), ""},
		"a sample":          {bundleOf("greet", "", "templates/SKILL.md", skillText("a", "")), ""},
		"not quite devices": {bundleOf("console", "", "auxiliary.md", "", "com10", ""), ""},
	} {
		t.Run(name, func(t *testing.T) { wantInstallWarning(t, c.bundle, "", c.want) })
	}
}

func TestInstallWarningsLookAtNeighbours(t *testing.T) {
	t.Parallel()
	pack := t.TempDir()
	for folder, name := range map[string]string{"wave": "wave", "nod": "nod-twice"} {
		if err := bundleOf(name, "", "notes.md", "", "data.csv", "").Write(filepath.Join(pack, folder)); err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(pack, "greet")
	wantInstallWarning(t, bundleOf("Greet", "[a](../wave/notes.md)\n```\ncat ../wave/none.csv\n```"), dir, "")
	wantInstallWarning(t, bundleOf("greet", "```\ncat ../wave/data.csv\n```"), dir, "is outside")
	wantInstallWarning(t, bundleOf("greet", "[a](../nod/SKILL.md)"), dir, `installed as "nod-twice"`)
	wantInstallWarning(t, bundleOf("hello", ""), dir, `the folder is "greet"`)
}
