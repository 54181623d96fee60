package lifecycle

import (
	"iter"
	"time"
	"unique"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/policy"
)

// HistoryEntry is one event in a skill's history. Package review puts it in words.
type HistoryEntry struct {
	Time   time.Time
	Digest string
	EventSummary
}

// EventSummary is what the history keeps of an event. A kind sets only its own fields.
type EventSummary struct {
	Event, By string
	// Erased says that the event is a stub, of which nothing more is known.
	Erased bool
	// Comment is a person's reason or note.
	Comment string

	// Warnings counts those that a scan or an opinion found, or that an approval accepted.
	Warnings      int
	OpinionFailed bool

	// With is the first of two approvers, and FollowedBy the owner whose rule approved.
	With, FollowedBy     string
	Rollback, Unconfined bool
	GrantEdits           *GrantEdits

	Commit     string
	AssignedTo string
	Public     bool
}

// GrantEdits is how one grant differs from another.
type GrantEdits struct{ Added, Removed []events.Permission }

// editsBetween is nil if the grants are the same.
func editsBetween(before, after []events.Permission) *GrantEdits {
	added, removed := policy.Without(after, before), policy.Without(before, after)
	if len(added)+len(removed) == 0 {
		return nil
	}
	return &GrantEdits{added, removed}
}

// storedEntry is a HistoryEntry in little room, since most say the same as many others.
type storedEntry struct {
	time    time.Time
	digest  string
	summary unique.Handle[EventSummary]
}

func (sk *Skill) addHistory(e events.Event, digest string, summary EventSummary) {
	if e.Erased {
		summary = EventSummary{By: summary.By, Erased: true}
	}
	summary.Event = e.Data.Name()
	sk.history = append(sk.history, storedEntry{e.Time, digest, unique.Make(summary)})
}

// History yields a skill's events, oldest first, but for those about a version that by
// may not see. It is good only while the State is held.
func (s *State) History(by Principal, name string) iter.Seq[HistoryEntry] {
	return func(yield func(HistoryEntry) bool) {
		sk, err := s.authorizedSkill(by, ReadSkills, name, "")
		if err != nil {
			return
		}
		for _, entry := range sk.history {
			if v := sk.Version(entry.digest); v != nil && !sk.canSee(by, v) {
				continue
			}
			if !yield(HistoryEntry{entry.time, entry.digest, entry.summary.Value()}) {
				return
			}
		}
	}
}
