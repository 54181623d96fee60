package review

import (
	"fmt"
	"iter"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// History puts a skill's history in words.
func History(history iter.Seq[lifecycle.HistoryEntry]) []api.Entry {
	entries := []api.Entry{}
	for h := range history {
		entries = append(entries, api.Entry{Time: h.Time, Event: h.Event, By: h.By, Digest: h.Digest, Note: historyNote(h.EventSummary)})
	}
	return entries
}

func historyNote(e lifecycle.EventSummary) string {
	isScan, isOpinion := e.Event == new(events.SkillScanned).Name(), e.Event == new(events.OpinionRecorded).Name()
	switch {
	case e.Erased:
		return "" // What is left of a scan would read as "no warnings".
	case isScan && e.Warnings == 0:
		return "no warnings"
	case e.OpinionFailed:
		return "failed"
	case isScan, isOpinion:
		return fmt.Sprint("warnings: ", e.Warnings)
	case e.FollowedBy != "":
		return fmt.Sprintf("by rule: %s follows the source, and %s asked for nothing new", e.FollowedBy, commit(e.Commit))
	case e.Commit != "":
		return commit(e.Commit)
	case e.AssignedTo != "":
		return "to " + e.AssignedTo
	case e.Public:
		return "in the public index too"
	}
	return decisionNote(e)
}

func decisionNote(e lifecycle.EventSummary) string {
	facts := []string{together(e.With), when(e.Rollback, "rollback"), when(e.Unconfined, "unconfined")}
	if edits := e.GrantEdits; edits != nil {
		for _, p := range edits.Added {
			facts = append(facts, "+"+p.String())
		}
		for _, p := range edits.Removed {
			facts = append(facts, "-"+p.String())
		}
	}
	if e.Warnings > 0 {
		facts = append(facts, fmt.Sprint("warnings accepted: ", e.Warnings))
	}
	return clauses("; note: ", clauses(", ", facts...), e.Comment)
}
