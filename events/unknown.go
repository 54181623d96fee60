package events

import (
	"encoding/json"
	"errors"
	"strings"
)

// Unknown is the data of a kind of event that a later release added.
type Unknown struct {
	Kind string
	JSON json.RawMessage
}

// Name implements Data.
func (u *Unknown) Name() string { return u.Kind }

// MarshalJSON returns the data as it was read.
func (u *Unknown) MarshalJSON() ([]byte, error) { return u.JSON.MarshalJSON() }

// UnmarshalJSON keeps the data as it is.
func (u *Unknown) UnmarshalJSON(data []byte) error { return u.JSON.UnmarshalJSON(data) }

// DecodeAnyKind is Decode for a reader that keeps no state. It gives a kind that
// this package lacks an Unknown as its Data. A newer SchemaVersion is still an error.
func DecodeAnyKind(raw []byte) (Event, error) {
	e, err := Decode(raw)
	if !errors.Is(err, ErrNewerFormat) {
		return e, err
	}
	data := &Unknown{}
	e = Event{Data: data}
	if json.Unmarshal(raw, &e) != nil || e.SchemaVersion > SchemaVersion || e.Data == nil {
		return Event{}, err
	}
	data.Kind = strings.TrimPrefix(e.Type, typePrefix)
	return e, nil
}
