package runner

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/skill"
)

// mention matches an @ that starts a word. Agents read "@path" in a prompt as
// an order to attach that file, which no hook gets to see.
var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s\v\pZ\x{FEFF}。、？！])@`) })

// prompt starts with words of our own, so that a skill's first line cannot be
// taken for one of the agent's commands.
func (j *job) prompt(bundle *skill.Bundle, dir string) string {
	var text strings.Builder
	why := "Its owner asked for a run"
	if j.run.Cron != "" {
		why = "It came due"
	}
	fmt.Fprintf(&text, "Run the skill %s now. %s at %s.\n", j.run.Skill, why, j.run.ScheduledFor.Local().Format(time.RFC3339))
	text.WriteString("Nobody is there to answer questions; your owner will read what you print.\n")
	if !j.Access.NoSandbox {
		text.WriteString("What you save in the working folder is there for the next run. The skill's own files are read-only.\n")
	}
	list := func(what string, values []string) {
		if len(values) > 0 {
			fmt.Fprintf(&text, "%s: %s\n", what, strings.Join(values, ", "))
		}
	}
	list("Folders that you may read", absoluteAll(j.grant.Read))
	list("Folders that you may write", absoluteAll(j.grant.Write))
	list("Secrets in your environment", j.grant.Secrets)
	file, _ := bundle.SkillFile()
	fmt.Fprintf(&text, "The skill's files are in %s, and this is its SKILL.md:\n\n%s", dir, skill.Text(file.Data))
	return mention().ReplaceAllString(text.String(), `$1\@`)
}
