package runner

import (
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
)

// mention matches an @ that starts a word. Agents read "@path" in a prompt as
// an order to attach that file, which no hook gets to see.
var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s\v\pZ\x{FEFF}。、？！])@`) })

// prompt starts with words of our own, so that a skill's first line cannot be
// taken for one of the agent's commands.
func prompt(run api.Run, bundle *skill.Bundle, dir string) string {
	why := "Its owner asked for a run"
	if run.Cron != "" {
		why = "It came due"
	}
	file, _ := bundle.SkillFile()
	return fmt.Sprintf(`Run the skill %s now. %s at %s.
Nobody is there to answer questions; your owner will read what you print.
The skill's files are in %s, and this is its SKILL.md:

%s`, run.Skill, why, run.ScheduledFor.Local().Format(time.RFC3339), dir, mention().ReplaceAllString(skill.Text(file.Data), `$1\@`))
}
