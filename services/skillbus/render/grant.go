package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Grant prints the grant of d's version, how it differs from the active one's,
// and what else an owner might add.
func Grant(d api.Detail) {
	entries := review.GrantEntries(d)
	if d.Version.Standing == api.Active {
		fmt.Println(term.Bold("Grant"))
	} else {
		fmt.Println(term.Bold("Grant if approved"))
	}
	if len(d.Grant) == 0 {
		fmt.Println("  nothing: no tool, host, folder, secret or trigger")
	}
	for _, entry := range entries {
		if slices.Contains(d.Silenced, entry.Permission) {
			fmt.Println(" ", GrantEntry(entry), term.Warn("[always in quiet hours]"))
		} else if entry.Granted {
			fmt.Println(" ", GrantEntry(entry))
		}
	}
	if len(d.NextRuns) > 0 {
		fmt.Printf("  %-10s %s\n", "next run", d.NextRuns[0].Format("Mon 2 Jan 2006 15:04 -07:00"))
	} else if len(policy.Triggers(d.Grant)) > 0 {
		fmt.Printf("  %-10s %s\n", "next run", term.Warn("never: quiet hours silence every trigger"))
	}
	var lifted, offers []review.GrantEntry
	unconfined := slices.Contains(d.Grant, policy.Unconfined)
	for _, entry := range entries {
		switch {
		case entry.Granted:
		case unconfined && (entry.Kind == events.GrantTool || entry.Kind == events.GrantHost):
			lifted = append(lifted, entry)
		default:
			offers = append(offers, entry)
		}
	}
	printEntries("Allowed only while it is unconfined", lifted)
	printEntries("Not granted", offers)
}

func printEntries(heading string, entries []review.GrantEntry) {
	if len(entries) > 0 {
		fmt.Println(term.Bold(heading))
	}
	for _, entry := range entries {
		fmt.Println(" ", GrantEntry(entry))
	}
}

// GrantEntry puts an entry and its origin in one line.
func GrantEntry(entry review.GrantEntry) string {
	var notes []string
	if origin := entry.Origin(); origin != "" {
		notes = append(notes, origin)
	}
	if entry.Seen != nil {
		notes = append(notes, fmt.Sprintf("seen at %s:%d", term.Line(entry.Seen.File), entry.Seen.Line))
	}
	line := fmt.Sprintf("%-10s %s  %s", entry.Kind, term.Line(review.PermissionInWords(entry.Permission)), term.Dim(strings.Join(notes, ", ")))
	switch {
	case entry.New:
		return line + " " + term.Warn("[new]")
	case entry.Dropped:
		return line + " " + term.Warn("[dropped]")
	}
	return line
}

// GrantChange prints how two grants differ, and reports whether they do. It warns
// of a removal that leaves the same thing allowed.
func GrantChange(added, removed string, before, after []events.Permission) bool {
	gained, lost := policy.Without(after, before), policy.Without(before, after)
	for _, p := range gained {
		fmt.Println(term.Good(added), term.Line(p.String()))
	}
	for _, p := range lost {
		fmt.Println(term.Bad(removed), term.Line(p.String()))
	}
	grant := policy.GrantOf(after, skill.Public)
	for _, p := range lost {
		only := []events.Permission{p}
		use := api.Use{Tools: policy.Values(only, events.GrantTool), Hosts: policy.Values(only, events.GrantHost)}
		if len(use.Tools)+len(use.Hosts) > 0 && len(grant.Objections(use)) == 0 {
			fmt.Println(term.Warn(term.Line(p.Value) + " is still allowed by the rest of the grant."))
		}
	}
	return len(gained)+len(lost) > 0
}
