package testenv

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
)

// Schemas holds a definition for each named type that it has been asked about. No
// definition forbids further properties, since later releases add some.
type Schemas struct {
	Defs map[string]*jsonschema.Schema

	// prefix is where a reference finds Defs.
	prefix string
	names  map[reflect.Type]string
}

// NewSchemas returns an empty set whose references start with prefix.
func NewSchemas(prefix string) *Schemas {
	return &Schemas{Defs: map[string]*jsonschema.Schema{}, prefix: prefix, names: map[reflect.Type]string{}}
}

// Of returns the schema of t's JSON, which for a struct or an enumeration is a
// reference.
func (s *Schemas) Of(t reflect.Type) *jsonschema.Schema {
	switch t {
	case reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case reflect.TypeFor[skill.Level]():
		return s.define(t, enum(skill.Public.String(), skill.Internal.String(), skill.Confidential.String(), skill.Restricted.String()))
	case reflect.TypeFor[events.Data]():
		data := &jsonschema.Schema{}
		for _, name := range events.Names() {
			data.AnyOf = append(data.AnyOf, s.Of(reflect.TypeOf(BlankEvent(name).Data)))
		}
		return data
	case reflect.TypeFor[skill.DraftFiles]():
		return &jsonschema.Schema{OneOf: []*jsonschema.Schema{s.Of(reflect.TypeFor[map[string]string]()), s.Of(reflect.TypeFor[[]skill.DraftFile]())}}
	}
	switch values := constants(t); {
	case len(values) > 0:
		return s.define(t, enum(values...))
	case t.Kind() == reflect.Pointer:
		return s.Of(t.Elem())
	case t.Kind() == reflect.Struct:
		return s.define(t, s.object(t))
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	case t.Kind() == reflect.Slice:
		return &jsonschema.Schema{Type: "array", Items: s.Of(t.Elem())}
	case t.Kind() == reflect.Map:
		return &jsonschema.Schema{Type: "object", AdditionalProperties: s.Of(t.Elem())}
	}
	scalar, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic(err)
	}
	return scalar
}

func (s *Schemas) object(t reflect.Type) *jsonschema.Schema {
	object := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, field := range reflect.VisibleFields(t) {
		tag := strings.Split(field.Tag.Get("json"), ",")
		name, options := tag[0], tag[1:]
		if field.Anonymous && name == "" || !field.IsExported() || name == "-" {
			continue
		}
		property := s.Of(field.Type)
		if slices.Contains(options, "string") {
			property = &jsonschema.Schema{Type: "string"}
		}
		if !slices.Contains(options, "omitempty") && !slices.Contains(options, "omitzero") {
			object.Required = append(object.Required, name)
			if field.Type.Kind() == reflect.Pointer {
				property = &jsonschema.Schema{OneOf: []*jsonschema.Schema{property, {Type: "null"}}}
			}
		}
		property.Description = fieldComment(t, field)
		object.Properties[name], object.PropertyOrder = property, append(object.PropertyOrder, name)
	}
	return object
}

// define names a definition after its type, and after its package too if
// another type has that name.
func (s *Schemas) define(t reflect.Type, definition *jsonschema.Schema) *jsonschema.Schema {
	if s.names[t] == "" {
		name := t.Name()
		if pkg := path.Base(t.PkgPath()); s.Defs[name] != nil {
			name = strings.ToUpper(pkg[:1]) + pkg[1:] + name
		}
		definition.Description = typeComment(t)
		s.names[t], s.Defs[name] = name, definition
	}
	return &jsonschema.Schema{Ref: s.prefix + s.names[t]}
}

func enum(values ...string) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, value)
	}
	return schema
}

// BlankEvent returns an event of the named kind that says nothing.
func BlankEvent(name string) events.Event {
	return Fixture(events.Decode(fmt.Appendf(nil, `{"type": "dev.skillbus.%s", "schemaversion": 1, "data": {}}`, name)))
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

var update = flag.Bool("update", false, "rewrite the published schemas from the Go types")

// KeepDerived fails unless the file holds what was derived. With -update it writes it.
func KeepDerived(t *testing.T, path string, derived []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, derived, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if published, _ := os.ReadFile(path); !bytes.Equal(published, derived) {
		t.Errorf("%s differs from the Go types. If the change is meant, run:\n\tgo test ./services/internal/testenv ./services/gateway -run GoTypes -update\n%s",
			path, udiff.Unified("published", "derived", string(published), string(derived)))
	}
}
