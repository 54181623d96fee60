package testenv_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func TestEventSchemasFollowTheGoTypes(t *testing.T) {
	for _, name := range events.Names() {
		derived := testenv.Must(json.MarshalIndent(testenv.EventSchema(name), "", "  "))(t)
		testenv.KeepDerived(t, filepath.Join(testenv.Root(), "events", "schemas", name+".json"), append(derived, '\n'))
	}
}
