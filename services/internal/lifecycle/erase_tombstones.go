package lifecycle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/skillbus/skillbus/events"
)

// Tombstones holds the stubs of erased events. A state is the fold of the log with
// each stub in its event's place, whether or not that has been deleted yet. So a
// process that learns of a tombstone folds the log again, and no fold has to undo
// what an event's text did to the state.
//
// A value never changes, and the zero value holds none.
type Tombstones struct {
	// Last is the position of the latest tombstone.
	Last uint64
	// stubs are in order of position.
	stubs []Stub
}

// Stub is what stands for an erased event.
type Stub struct {
	Record
	// Body is the event's JSON.
	Body []byte
}

// NewStub returns a tombstone's entry for an event, and false if that holds no text.
func NewStub(r Record) (events.Stub, bool, error) {
	e, hadText := r.WithoutText()
	e.Position = 0
	body, err := json.Marshal(e)
	return events.Stub{Position: r.Position, KnownLosses: r.KnownLosses, Event: string(body)}, hadText, err
}

// stubsIn leaves out an entry that is not an earlier event about a version. If its
// position is empty, that is then a loss like any other.
func stubsIn(tombstone *events.LogErased, at uint64) (stubs []Stub) {
	for _, entry := range tombstone.Stubs {
		body := []byte(entry.Event)
		e, err := events.Decode(body)
		if err != nil || entry.Position >= at || e.Subject == events.Server || events.DigestOf(e.Data) == "" || !e.Erased {
			continue
		}
		e.Position = entry.Position
		stubs = append(stubs, Stub{Record{Event: e, KnownLosses: entry.KnownLosses}, body})
	}
	return stubs
}

// With adds an event's stubs. It returns t itself unless that is a later tombstone.
func (t *Tombstones) With(e events.Event) *Tombstones {
	tombstone, ok := e.Data.(*events.LogErased)
	if !ok || e.Position <= t.Last {
		return t
	}
	byPosition := map[uint64]Stub{}
	for _, stub := range slices.Concat(t.stubs, stubsIn(tombstone, e.Position)) {
		byPosition[stub.Position] = stub
	}
	inOrder := func(a, b Stub) int { return cmp.Compare(a.Position, b.Position) }
	return &Tombstones{Last: e.Position, stubs: slices.SortedFunc(maps.Values(byPosition), inOrder)}
}

// Next returns the first stub after one position and up to another, or nil.
func (t *Tombstones) Next(after, through uint64) *Stub {
	i, _ := slices.BinarySearchFunc(t.stubs, after+1, func(stub Stub, position uint64) int { return cmp.Compare(stub.Position, position) })
	if i == len(t.stubs) || t.stubs[i].Position > through {
		return nil
	}
	return &t.stubs[i]
}

// Covers reports whether a stub stands for an event that is still in the log. One
// that gives the position of some other event does not, and that event stays.
func (t *Tombstones) Covers(e events.Event) bool {
	stub := t.Next(e.Position-1, e.Position)
	return stub != nil && stub.ID == e.ID && stub.Type == e.Type && stub.Subject == e.Subject && stub.Revision == e.Revision &&
		events.DigestOf(stub.Data) == events.DigestOf(e.Data)
}

// tombstoneAdded holds back a skill whose events were erased without an owner's decision.
func (s *State) tombstoneAdded(e events.Event, tombstone *events.LogErased) {
	s.erasures.last = e.Position
	for _, stub := range stubsIn(tombstone, e.Position) {
		if !s.IsErased(stub.Event) {
			s.damage(stub.Subject, fmt.Errorf("the tombstone at position %d names an event of a version that was not erased", e.Position))
		}
	}
}
