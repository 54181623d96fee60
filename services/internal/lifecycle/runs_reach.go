package lifecycle

import (
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
)

const maxToolLength = 120

// cleanReach bounds a runner's report, in which the agent chose every word. An
// entry that cannot be read still counts, so that a refusal never goes unseen.
func cleanReach(reach events.Reach) events.Reach {
	return events.Reach{
		ReachedHosts: cleanList(reach.ReachedHosts, cleanHost),
		BlockedHosts: cleanList(reach.BlockedHosts, cleanHost),
		RefusedTools: cleanList(reach.RefusedTools, cleanTool),
	}
}

func cleanList(entries []string, clean func(string) string) (kept []string) {
	for _, entry := range entries[:min(len(entries), events.MaxReach)] {
		kept = append(kept, clean(entry))
	}
	slices.Sort(kept)
	return slices.Compact(kept)
}

func cleanHost(text string) string {
	if host, ok := policy.HostName(text); ok {
		return host
	}
	return events.Unreadable
}

func cleanTool(text string) string {
	if tool := cutBytes(skill.EscapeLine(strings.TrimSpace(text)), maxToolLength); tool != "" {
		return tool
	}
	return events.Unreadable
}

// cutBytes keeps at most limit bytes of text, and only whole characters.
func cutBytes(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
