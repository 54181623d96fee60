// Package events is the wire contract of skillbus: the events in its log and
// the NATS subjects that they travel on. It imports the standard library only.
//
// A new kind needs a line in kinds.go, the erase tags that text.go describes, a
// Digest if it is about a version, and a sample in testdata. task generate then
// derives its schema from the type and its comments.
package events

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// SchemaVersion is the newest format that this package reads, and the one
// that it writes.
const SchemaVersion = 1

const typePrefix = "dev.skillbus."

// ErrNewerFormat marks an event that a later release wrote. Skipping one could
// mean missing a revocation, so a reader that keeps state must stop.
var ErrNewerFormat = errors.New("the event was written by a newer skillbus; upgrade this program")

// Event is a CloudEvent in its JSON form.
type Event struct {
	SpecVersion string `json:"specversion"`
	ID          string `json:"id"`
	Source      string `json:"source"`
	// Type ends in the name of Data, such as dev.skillbus.SkillCreated.
	Type string `json:"type"`
	// Subject is the skill's full name, NAME or SCOPE/NAME, or Server.
	Subject       string    `json:"subject"`
	Time          time.Time `json:"time"`
	SchemaVersion int       `json:"schemaversion"`
	// Revision counts the subject's events from 1, without gaps. Events that
	// may be trimmed repeat the current revision.
	Revision int `json:"revision"`
	// Principal is the ID of the person or agent who asked for the event. It is
	// empty if the server acted by itself, and in events of the first release.
	Principal   string `json:"principal,omitempty"`
	TraceParent string `json:"traceparent,omitempty"`
	TraceState  string `json:"tracestate,omitempty"`
	// Position is the event's place in the log. The HTTP API sets it; over
	// NATS it is the message's stream sequence.
	Position uint64 `json:"position,string,omitempty"`
	// Erased marks a stub: an event of an erased version, without its text.
	Erased bool `json:"erased,omitempty"`
	// Data is a pointer to one of this package's event types.
	Data Data `json:"data"`
}

// Data is what an event says.
type Data interface {
	// Name is the last part of the event's type and of its NATS subject.
	Name() string
}

// New wraps data in its envelope.
func New(id, subject string, revision int, at time.Time, data Data) Event {
	return Event{
		SpecVersion:   "1.0",
		ID:            id,
		Source:        "/skillbus",
		Type:          typePrefix + data.Name(),
		Subject:       subject,
		Time:          at.UTC(),
		SchemaVersion: SchemaVersion,
		Revision:      revision,
		Data:          data,
	}
}

// Decode reads one event.
func Decode(raw []byte) (Event, error) {
	var envelope struct {
		Type string `json:"type"`
	}
	if err := json.Unmarshal(raw, &envelope); err != nil {
		return Event{}, fmt.Errorf("not a skillbus event: %w", err)
	}
	return DecodeAs(strings.TrimPrefix(envelope.Type, typePrefix), raw)
}

// DecodeAs is Decode in one pass, for a reader that has the event's name from
// its NATS subject.
func DecodeAs(name string, raw []byte) (Event, error) {
	e := Event{Data: &Unknown{}}
	kind, known := kinds[name]
	if known {
		e.Data = reflect.New(kind).Interface().(Data)
	}
	err := json.Unmarshal(raw, &e)
	ours := e.Type == typePrefix+name && e.SchemaVersion > 0
	switch {
	case e.SchemaVersion > SchemaVersion, ours && !known:
		return Event{}, fmt.Errorf("%q in format %d: %w", name, e.SchemaVersion, ErrNewerFormat)
	case err != nil:
		return Event{}, fmt.Errorf("not a %q event: %w", name, err)
	case !ours || e.Data == nil:
		return Event{}, fmt.Errorf("not a %q event: its type, schemaversion or data is missing or wrong", name)
	}
	return e, nil
}
