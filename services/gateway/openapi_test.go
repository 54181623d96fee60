package gateway

import (
	"bytes"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/app"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const schemasAt = "#/components/schemas/"

// document is as much of OpenAPI as the tests read.
type document struct {
	Paths      map[string]map[string]json.RawMessage
	Components struct {
		Responses map[string]payload
		Schemas   map[string]*jsonschema.Schema
	}
}

type operation struct {
	Security    *[]struct{}
	Parameters  []parameter
	RequestBody payload
	Responses   map[string]payload
}

type parameter struct{ Name, In string }

type payload struct {
	Content map[string]struct{ Schema *jsonschema.Schema }
}

func parseDocument(text []byte) (d document) {
	var tree map[string]any
	if err := yaml.Unmarshal(text, &tree); err != nil {
		panic(err)
	}
	return fromJSON[document](testenv.Fixture(json.Marshal(tree)))
}

func fromJSON[T any](text []byte) (value T) {
	err := json.Unmarshal(text, &value)
	return testenv.Fixture(value, err)
}

// operations are keyed by the pattern of their route.
func (d document) operations() map[string]operation {
	all := map[string]operation{}
	for path, item := range d.Paths {
		for method, text := range item {
			if method != "parameters" {
				all[strings.ToUpper(method)+" "+path] = fromJSON[operation](text)
			}
		}
	}
	return all
}

func apiRoutes() []route {
	return slices.DeleteFunc(gateway{gate: &app.Gate{}}.routes(), func(r route) bool { return !strings.Contains(r.pattern, " /v1/") })
}

// deriveSchemas defines the types of the typed handlers, and of those that read
// or write their own JSON.
func deriveSchemas() *testenv.Schemas {
	set := testenv.NewSchemas(schemasAt)
	for _, r := range apiRoutes() {
		if handler, ok := r.handler.(jsonHandler); ok {
			set.Of(handler.answer)
			if handler.body != nil {
				set.Of(handler.body)
			}
		}
	}
	for _, value := range []any{api.Refusal{}, api.Login{}, api.SignIn{}, api.Receipt{}, api.Verification{}, skill.Draft{}, events.Event{}} {
		set.Of(reflect.TypeOf(value))
	}
	// A draft that names no ceiling is PUBLIC.
	set.Defs["Draft"].Required = []string{"name", "description", "content"}
	return set
}

func TestOpenAPIHasEveryRouteAndNoOther(t *testing.T) {
	operations, set := parseDocument(openAPI).operations(), deriveSchemas()
	for _, r := range apiRoutes() {
		op, ok := operations[r.pattern]
		delete(operations, r.pattern)
		if !ok {
			t.Errorf("openapi.yaml lacks %s", r.pattern)
		} else if handler, ok := r.handler.(jsonHandler); ok {
			for goType, documented := range map[reflect.Type]payload{handler.body: op.RequestBody, handler.answer: op.Responses["200"]} {
				var want *jsonschema.Schema
				if goType != nil {
					want = set.Of(goType)
				}
				if got := documented.Content["application/json"].Schema; !reflect.DeepEqual(got, want) {
					t.Errorf("%s has the Go type %v, and openapi.yaml says %s", r.pattern, goType, testenv.Must(json.Marshal(got))(t))
				}
			}
		}
	}
	for pattern := range operations {
		t.Errorf("openapi.yaml has %s, which is no route", pattern)
	}
}

func TestOpenAPIRefersToWhatItDefines(t *testing.T) {
	var tree struct {
		Components map[string]map[string]yaml.Node
	}
	if err := yaml.Unmarshal(openAPI, &tree); err != nil {
		t.Fatal(err)
	}
	for _, ref := range regexp.MustCompile(`#/components/(\w+)/(\w+)`).FindAllStringSubmatch(string(openAPI), -1) {
		if _, ok := tree.Components[ref[1]][ref[2]]; !ok {
			t.Errorf("%s is not defined", ref[0])
		}
	}
}

func TestOpenAPISchemasFollowTheGoTypes(t *testing.T) {
	// A node keeps the order of the fields.
	var schemas yaml.Node
	if err := yaml.Unmarshal(testenv.Must(json.Marshal(deriveSchemas().Defs))(t), &schemas); err != nil {
		t.Fatal(err)
	}
	restyle(&schemas)
	var derived bytes.Buffer
	encoder := yaml.NewEncoder(&derived)
	encoder.SetIndent(2)
	if err := encoder.Encode(&schemas); err != nil {
		t.Fatal(err)
	}
	text, _, _ := strings.Cut(string(openAPI), "\n  schemas:")
	text += "\n  schemas:\n"
	for line := range strings.Lines(derived.String()) {
		text += "    " + line
	}
	testenv.KeepDerived(t, "openapi.yaml", []byte(text))
}

// restyle turns JSON into YAML as people write it.
func restyle(node *yaml.Node) {
	node.Style = 0
	if node.Kind == yaml.SequenceNode && node.Content[0].Kind == yaml.ScalarNode {
		node.Style = yaml.FlowStyle
	}
	for _, child := range node.Content {
		restyle(child)
	}
}
