package review

import (
	"fmt"
	"slices"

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
	isRecipient := func(host string) bool { return slices.Contains(news.RecipientsSeen, host) }
	add("seen contacting ", slices.DeleteFunc(slices.Clone(news.HostsSeen), isRecipient))
	add("seen sending to ", news.RecipientsSeen)
	add("seen touching ", news.PrivateDataSeen)
	add("seen running ", news.OutsideCodeSeen)
	add("seen using ", news.ToolsSeen)
	if news.LevelSeen != "" {
		words = append(words, "seen handling "+news.LevelSeen+" data")
	}
	if news.Unasked {
		words = append(words, "a change to what an agent does unasked")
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

const maxExclusionsListed = 5

// Exclusions says who does not get a version of this ceiling, and what they
// are left with. It reads the same before and after the approval.
func Exclusions(excluded []api.Exclusion, ceiling string) (sentences []string) {
	for _, e := range excluded[:min(len(excluded), maxExclusionsListed)] {
		left := "It has no version of this skill."
		if e.Loses {
			left = "It loses the version it had, and is left with none."
		}
		sentences = append(sentences, fmt.Sprintf("The agent %s does not get this version: %s is above its ceiling, %s. %s", e.Agent, ceiling, e.Ceiling, left))
	}
	if more := len(excluded) - maxExclusionsListed; more > 0 {
		sentences = append(sentences, fmt.Sprintf("Other agents that are left with no version: %d.", more))
	}
	return sentences
}
