package api_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/skillbus/skillbus/pkg/api"
)

func TestOnlyAnExplicitFalseConfines(t *testing.T) {
	for body, want := range map[string]string{
		`{"verb": "approve"}`:                      "false []",
		`{"verb": "approve", "unconfined": true}`:  "true []",
		`{"verb": "approve", "unconfined": false}`: "false [unconfined]",
	} {
		var d api.Decision
		err := json.Unmarshal([]byte(body), &d)
		if got := fmt.Sprint(d.Unconfined, d.Remove); err != nil || d.Verb != api.Approve || got != want {
			t.Errorf("%s: got %s, %v; want %s", body, got, err, want)
		}
	}
	if json.Unmarshal([]byte(`{"removed": []}`), new(api.Decision)) == nil {
		t.Error("a misspelt field was ignored")
	}
}
