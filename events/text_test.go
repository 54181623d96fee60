package events

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// samplesAboutSkills returns the golden file of each kind that is about a skill.
func samplesAboutSkills(t *testing.T) (samples []Event) {
	for _, name := range Names() {
		golden, _ := os.ReadFile(filepath.Join("testdata", name+".json"))
		e, err := Decode(golden)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if e.Subject != Server {
			samples = append(samples, e)
		}
	}
	return samples
}

// eachTaggable visits the fields that need an erase tag.
func eachTaggable(fields reflect.Value, visit func(field reflect.StructField, value reflect.Value)) {
	for field, value := range fields.Fields() {
		switch {
		case !holdsString(field.Type):
		case field.Tag.Get(eraseTag) == "" && value.Kind() == reflect.Struct:
			eachTaggable(value, visit)
		default:
			visit(field, value)
		}
	}
}

func TestEveryKindAboutASkillSaysWhichFieldsHoldText(t *testing.T) {
	for _, e := range samplesAboutSkills(t) {
		eachTaggable(reflect.ValueOf(e.Data).Elem(), func(field reflect.StructField, _ reflect.Value) {
			switch tag := field.Tag.Get(eraseTag); {
			case tag != "keep" && tag != "drop":
				t.Errorf(`%s.%s needs the tag erase:"keep" or erase:"drop"; see text.go`, e.Data.Name(), field.Name)
			case tag == "drop" && DigestOf(e.Data) == "":
				t.Errorf("%s.%s holds text, but the event has no Digest, so no erasure would find it", e.Data.Name(), field.Name)
			}
		})
	}
}

func TestWithoutTextLeavesAllButTheText(t *testing.T) {
	for _, e := range samplesAboutSkills(t) {
		var wantText bool
		kept := map[string]any{}
		eachTaggable(reflect.ValueOf(e.Data).Elem(), func(field reflect.StructField, value reflect.Value) {
			if field.Tag.Get(eraseTag) == "keep" {
				kept[field.Name] = value.Interface()
			} else {
				wantText = true
				fill(value, "CANARY")
			}
		})
		stub, hadText := e.WithoutText()
		before, _ := json.Marshal(e)
		after, _ := json.Marshal(stub)
		if hadText != wantText || strings.Contains(string(before), "CANARY") != wantText || strings.Contains(string(after), "CANARY") {
			t.Errorf("%s\nhad text: %v, and became\n%s", before, hadText, after)
		}
		eachTaggable(reflect.ValueOf(stub.Data).Elem(), func(field reflect.StructField, value reflect.Value) {
			if field.Tag.Get(eraseTag) == "keep" && !reflect.DeepEqual(kept[field.Name], value.Interface()) {
				t.Errorf("%s lost its %s", e.Data.Name(), field.Name)
			}
		})
		if _, again := stub.WithoutText(); again || DigestOf(stub.Data) != DigestOf(e.Data) {
			t.Errorf("this stub has text or no digest: %s", after)
		}
	}
}

// fill puts text in every string under value.
func fill(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(text)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), text)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), text)
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if holdsString(field.Type) {
				fill(inner, text)
			}
		}
	}
}
