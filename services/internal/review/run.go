package review

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/skillbus/skillbus/pkg/api"
)

// RunLabel is a run's status in words. One that exited with 0 is no plain success
// if it was refused something.
func RunLabel(run api.Run) string {
	switch {
	case run.Status == api.RunSucceeded && run.Troubled():
		return "blocked"
	case run.Status == api.RunUnclaimed:
		return "not picked up"
	}
	return strings.ReplaceAll(string(run.Status), "_", " ")
}

// Denials says what a run was refused, in the agent's words for its hosts and tools.
func Denials(blockedHosts, refusedTools []string) (clauses []string) {
	if len(blockedHosts) > 0 {
		clauses = append(clauses, "blocked from "+strings.Join(blockedHosts, ", "))
	}
	if len(refusedTools) > 0 {
		clauses = append(clauses, "refused the use of "+strings.Join(refusedTools, ", "))
	}
	return clauses
}

// TimesNotRun tells of the due times before a run that have no entry of their own.
func TimesNotRun(run api.Run) (clauses []string) {
	times := func(n int) string {
		if n == 1 {
			return "1 earlier time was"
		}
		return fmt.Sprint(n, " earlier times were")
	}
	if run.Missed > 0 {
		clauses = append(clauses, times(run.Missed)+" missed")
	}
	if run.Skipped > 0 {
		clauses = append(clauses, times(run.Skipped)+" skipped too")
	}
	return clauses
}

var (
	// terminalCode matches colours and cursor movements, which carry no text. Other
	// escape sequences can, such as a link's target, and so are left to be shown.
	terminalCode = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\x1b(\[\??[0-9;:]{0,64}[mA-HJKhl]|\(B)`)
	})
	// emoji matches the sequences in which invisible characters only shape a picture.
	emoji = sync.OnceValue(func() *regexp.Regexp {
		const (
			picture = `[\p{So}‼⁉ℹ↔⤴⤵〰〽◻-◾\x{1F300}-\x{1FAFF}][\x{1F3FB}-\x{1F3FF}]?[\x{FE0E}\x{FE0F}]?`
			keycap  = `[0-9#*]\x{FE0F}\x{20E3}`
			// Only the flags of England, Scotland and Wales are spelt in tag characters.
			flag = `\x{1F3F4}\x{E0067}\x{E0062}` +
				`(\x{E0065}\x{E006E}\x{E0067}|\x{E0073}\x{E0063}\x{E0074}|\x{E0077}\x{E006C}\x{E0073})\x{E007F}`
		)
		return regexp.MustCompile(flag + "|" + keycap + "|" + picture + `(\x{200D}` + picture + `)*`)
	})
)

// Output makes what a run printed readable. It drops colour codes, gives a line of
// its own to text that would overwrite another, and passes all but emoji through
// escape, which must make hidden characters visible.
func Output(output []byte, escape func(string) string) string {
	text := terminalCode().ReplaceAllString(strings.ToValidUTF8(string(output), "\uFFFD"), "")
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	var readable strings.Builder
	end := 0
	for _, at := range emoji().FindAllStringIndex(text, -1) {
		readable.WriteString(escape(text[end:at[0]]))
		readable.WriteString(text[at[0]:at[1]])
		end = at[1]
	}
	return readable.String() + escape(text[end:])
}

// Excerpt cuts text to a number of bytes, from its start or from its end, and marks
// the cut. It cuts between lines, unless that would lose half of the room.
func Excerpt(text string, limit int, fromEnd bool) string {
	const mark = "[…]"
	if len(text) <= limit {
		return text
	}
	room := max(limit-len(mark+"\n"), 0)
	if fromEnd {
		kept := text[len(text)-room:]
		if at := strings.IndexByte(kept, '\n'); at < room/2 {
			kept = kept[at+1:]
		}
		return mark + "\n" + strings.ToValidUTF8(kept, "")
	}
	kept := text[:room]
	if at := strings.LastIndexByte(kept, '\n'); at > room/2 {
		kept = kept[:at]
	}
	return strings.ToValidUTF8(kept, "") + "\n" + mark
}
