package review

import (
	"fmt"

	"github.com/skillbus/skillbus/pkg/api"
)

const exclusionsNamed = 5

// Exclusions says who does not get a version of this ceiling, and what they
// are left with. It reads the same before and after the approval.
func Exclusions(excluded []api.Exclusion, ceiling string) (sentences []string) {
	for _, e := range excluded[:min(len(excluded), exclusionsNamed)] {
		left := "It has no version of this skill."
		if e.Loses {
			left = "It loses the version it had, and is left with none."
		}
		sentences = append(sentences, fmt.Sprintf("The agent %s does not get this version: %s is above its ceiling, %s. %s", e.Agent, ceiling, e.Ceiling, left))
	}
	if more := len(excluded) - exclusionsNamed; more > 0 {
		sentences = append(sentences, fmt.Sprintf("Other agents that are left with no version: %d.", more))
	}
	return sentences
}
