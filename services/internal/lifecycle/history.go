package lifecycle

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unique"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/policy"
)

// historyEntry is an api.Entry in half the room, since most say the same as many others.
type historyEntry struct {
	time   time.Time
	digest string
	text   unique.Handle[historyText]
}

type historyText struct{ event, by, note string }

func (sk *Skill) addHistory(e events.Event, by, digest, note string) {
	if e.Erased {
		note = "" // A stub of a scan would read as "no warnings".
	}
	sk.history = append(sk.history, historyEntry{e.Time, digest, unique.Make(historyText{e.Data.Name(), by, note})})
}

// historyWithout leaves out the entries about the hidden digests.
func (sk *Skill) historyWithout(hidden map[string]bool) []api.Entry {
	entries := make([]api.Entry, 0, len(sk.history))
	for _, h := range sk.history {
		if text := h.text.Value(); !hidden[h.digest] {
			entries = append(entries, api.Entry{Time: h.time, Event: text.event, By: text.by, Digest: h.digest, Note: text.note})
		}
	}
	return entries
}

func approvalNote(v *Version, approval *events.SkillApproved) string {
	if rule := approval.Rule; rule != nil {
		return fmt.Sprintf("by rule: %s follows the source, and commit %s asked for nothing new", rule.SetBy, api.ShortCommit(rule.Commit))
	}
	var notes []string
	if approval.Rollback {
		notes = append(notes, "rollback")
	}
	if approval.Unconfined {
		notes = append(notes, "unconfined")
	}
	confined := v.Grant
	if v.Unconfined {
		confined = policy.Without(v.Grant, []events.Permission{policy.Unconfined})
	}
	if edits := describeEdits(policy.Declared(v.Manifest), confined); edits != "" {
		notes = append(notes, edits)
	}
	if n := len(approval.Accepted); n > 0 {
		notes = append(notes, fmt.Sprintf("warnings accepted: %d", n))
	}
	return strings.Join(notes, ", ")
}

// withNote adds an endorsement to what a line of history says.
func withNote(facts string, e events.Endorsement) string {
	if e.With != "" {
		facts = strings.TrimSuffix("with "+e.With+", "+facts, ", ")
	}
	if facts != "" && e.Note != "" {
		return facts + "; note: " + e.Note
	}
	return cmp.Or(facts, e.Note)
}
