package testenv

import (
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skillbus/skillbus/events"
)

// BlankEvent returns an event of the named kind that says nothing.
func BlankEvent(name string) events.Event {
	return Must(events.Decode(fmt.Appendf(nil, `{"type": "dev.skillbus.%s", "schemaversion": 1, "data": {}}`, name)))
}

// EventSchema returns the schema of one kind of event, envelope included. It refers
// to no other file.
func EventSchema(name string) *jsonschema.Schema {
	blank, defs := BlankEvent(name), NewSchemas("#/$defs/")
	e := NewSchemas("").object(reflect.TypeFor[events.Event]())
	e.Schema, e.Title, e.Description = "https://json-schema.org/draft/2020-12/schema", name, typeComment(reflect.TypeOf(blank.Data).Elem())
	e.Properties["specversion"] = &jsonschema.Schema{Const: new(any("1.0"))}
	e.Properties["type"] = &jsonschema.Schema{Const: new(any(blank.Type))}
	e.Properties["schemaversion"] = &jsonschema.Schema{Const: new(any(events.SchemaVersion))}
	e.Properties["data"], e.Defs = defs.Of(reflect.TypeOf(blank.Data)), defs.Defs
	return e
}
