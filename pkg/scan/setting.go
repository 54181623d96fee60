package scan

import (
	"path"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/pkg/scan/internal/address"
)

// isTest reports whether a file is named like a test or its data.
func isTest(name string) bool {
	return mentionsAny("/"+name, "/test_ _test. .test. .spec. /tests/ /fixtures/ /evals/")
}

// mayBeTest also takes names that a skill's own script might have, such as test-printer.sh.
func mayBeTest(name string) bool {
	return isTest(name) || mentionsAny("/"+name, "/test- /test. /test/ /__tests__/ /testdata/ /fixtures. /evals.")
}

// manyManuals is the size in bytes above which manuals match some pattern by chance.
const manyManuals = 100 << 10

// allowForSetting lowers the matches that the skill as a whole explains. That is known
// only once every file is read. It may pass a limit, so its caller must defer survive.
func (in *inspection) allowForSetting() {
	for i := range in.observations {
		in.meter.Check()
		switch o := &in.observations[i]; {
		case o.aside != "" || in.scanner.byID[o.rule].Pattern != "":
		case o.rule == "broad-tools" && o.doubt == unsure && in.used["exec"] && !in.scanner.byID[o.rule].raised:
			o.doubt, o.aside = mentioned, "the skill shows commands that it runs"
		case o.doubt == sure && in.isFixture(*o):
			o.doubt, o.aside = unsure, "in a test"
		case o.mayBeChance && in.manuals > manyManuals && !slices.ContainsFunc(address.All(o.text+" "+o.detail), in.isStranger):
			o.doubt, o.aside = min(o.doubt+1, mentioned), "in one of many long manuals"
		}
	}
}

// leaveTheMachine are the rules that flag a test's code too, since running the test does the harm.
var leaveTheMachine = []string{exfiltration, redirectedService, remoteCode, "remote-shell", "decoded-code", "concealment"}

// isFixture reports whether o is the hostile input or the made-up key that a test
// needs, in a file that SKILL.md does not send the agent to.
func (in *inspection) isFixture(o observation) bool {
	if len(o.evidence) == 0 && o.rule != "credential" || !mayBeTest(o.file) {
		return false
	}
	isData := isMarkdown(o.file) || strings.HasPrefix(path.Ext(o.file), ".json") && path.Base(o.file) != "package.json"
	folder := path.Base(path.Dir(o.file)) + "/"
	isNamed := strings.Contains(in.instructions.text, path.Base(o.file)) || folder != "./" && mayBeTest(folder) && strings.Contains(in.instructions.text, folder)
	return !isNamed && (isData || !slices.Contains(leaveTheMachine, o.rule))
}
