package events

import (
	"reflect"
	"time"
)

// In an event about a skill, each field that can hold a string has one of two tags:
//
//	erase:"drop"  it may hold a version's words, or words that quote them
//	erase:"keep"  it never does, and outlives the version
//
// A struct needs none if its own fields have them. A field without one is dropped,
// and fails a test. The fold must take every event with its text dropped.
const eraseTag = "erase"

// DigestOf returns the digest of the version that an event is about, or "".
func DigestOf(data Data) string {
	if data == nil {
		return ""
	}
	if digest := reflect.ValueOf(data).Elem().FieldByName("Digest"); digest.IsValid() {
		return digest.String()
	}
	return ""
}

// WithoutText returns what erasing leaves of an event, and whether it had any text.
func (e Event) WithoutText() (stub Event, hadText bool) {
	data := reflect.New(reflect.TypeOf(e.Data).Elem())
	data.Elem().Set(reflect.ValueOf(e.Data).Elem())
	hadText = dropText(data.Elem())
	e.Data, e.Erased = data.Interface().(Data), true
	return e, hadText
}

func dropText(fields reflect.Value) (dropped bool) {
	for field, value := range fields.Fields() {
		tag := field.Tag.Get(eraseTag)
		switch {
		case tag == "keep" || !holdsString(field.Type) || value.IsZero():
		case tag == "" && value.Kind() == reflect.Struct:
			dropped = dropText(value) || dropped
		case value.Kind() == reflect.Slice:
			// The schemas allow an empty list, but not null.
			dropped = dropped || value.Len() > 0
			value.Set(reflect.MakeSlice(field.Type, 0, 0))
		default:
			dropped = true
			value.SetZero()
		}
	}
	return dropped
}

func holdsString(t reflect.Type) bool {
	isNumber := t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64
	return !isNumber && t.Kind() != reflect.Bool && t != reflect.TypeFor[time.Time]()
}
