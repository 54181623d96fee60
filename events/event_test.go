package events_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"testing"

	"github.com/skillbus/skillbus/events"
)

func ExampleDecode() {
	body, err := os.ReadFile("testdata/TriggerFired.json") // or a NATS message's
	if err != nil {
		log.Fatal(err)
	}
	e, err := events.Decode(body)
	if err != nil {
		log.Fatal(err)
	}
	if fired, ok := e.Data.(*events.TriggerFired); ok {
		fmt.Println(e.Subject, "was due at", fired.ScheduledFor)
	}
	// Output: notion-tasks was due at 2026-03-03 07:00:00 +0000 UTC
}

func TestDecodeTellsANewerEventFromABrokenOne(t *testing.T) {
	for body, newer := range map[string]bool{
		`{"type": "dev.skillbus.SkillRevoked", "schemaversion": 2, "data": {"reason": []}}`: true,
		`{"type": "dev.skillbus.SkillFrozen", "schemaversion": 1, "data": {}}`:              true,
		`{"type": "dev.skillbus.SkillRevoked", "schemaversion": 1, "data": {"reason": []}}`: false,
		`{"type": "dev.skillbus.SkillRevoked", "schemaversion": 1, "data": null}`:           false,
		`{"type": "dev.skillbus.SkillRevoked", "data": {}}`:                                 false,
		`{"type": "org.example.SkillRevoked", "schemaversion": 1, "data": {}}`:              false,
		`{`: false,
	} {
		if _, err := events.Decode([]byte(body)); err == nil || errors.Is(err, events.ErrNewerFormat) != newer {
			t.Errorf("%s: got %v", body, err)
		}
	}
}

func TestAKindFromALaterReleaseIsPassedOn(t *testing.T) {
	e, err := events.DecodeAnyKind([]byte(`{"type": "dev.skillbus.SkillFrozen", "schemaversion": 1, "data": {"until":"May"}}`))
	if err != nil || e.Data.Name() != "SkillFrozen" {
		t.Fatalf("got %+v, %v", e, err)
	}
	if data, _ := json.Marshal(e.Data); string(data) != `{"until":"May"}` {
		t.Errorf("its data became %s", data)
	}
	if _, err := events.DecodeAnyKind([]byte(`{"type": "dev.skillbus.SkillRevoked", "schemaversion": 2, "data": {}}`)); !errors.Is(err, events.ErrNewerFormat) {
		t.Errorf("a newer format got %v", err)
	}
}
