package review

import (
	"fmt"

	"github.com/skillbus/skillbus/pkg/api"
)

// NewsInWords lists what is new in a version, which may be nothing.
func NewsInWords(news *api.News) (words []string) {
	if news == nil {
		return nil
	}
	add := func(prefix string, names []string) {
		for _, name := range names {
			words = append(words, prefix+name)
		}
	}
	if news.Ceiling != "" {
		words = append(words, "ceiling "+news.Ceiling+" (was "+news.FormerCeiling+")")
	}
	add("tool ", news.Tools)
	add("domain ", news.Domains)
	for _, cron := range news.Triggers {
		words = append(words, "trigger “"+InWords(cron)+"”")
	}
	add("seen contacting ", news.HostsSeen)
	add("seen using ", news.ToolsSeen)
	if news.LevelSeen != "" {
		words = append(words, "seen handling "+news.LevelSeen+" data")
	}
	if n := len(news.Findings); n == 1 {
		words = append(words, "1 finding")
	} else if n > 1 {
		words = append(words, fmt.Sprint(n, " findings"))
	}
	if news.Partial {
		words = append(words, "perhaps more than the scan could list")
	}
	return words
}

// Undoes warns of a draft that would undo the active version, or returns "".
func Undoes(d api.Detail) string {
	if d.Undoes == "" {
		return ""
	}
	base, _ := VersionOf(d, d.Version.Base)
	active, _ := VersionOf(d, d.Undoes)
	return fmt.Sprintf("Conflict: version %d is based on version %d, and version %d was approved since. Approving it undoes what version %[3]d changed.",
		d.Version.Number, base.Number, active.Number)
}
