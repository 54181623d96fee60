package lifecycle

import (
	"time"
	"unique"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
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
