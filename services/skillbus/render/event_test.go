package render

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/events"
)

func TestWhoGetsASkillIsPutInWords(t *testing.T) {
	t.Parallel()
	for want, data := range map[string]events.Data{
		" by ada":            &events.SkillShared{By: "ada"},
		" by bob":            &events.SkillUnshared{By: "bob"},
		" to builder by ada": &events.SkillAssigned{Agent: "builder", By: "ada"},
	} {
		if got := EventLine(events.Event{Subject: "notes", Data: data}); !strings.HasSuffix(got, want) {
			t.Errorf("%q does not end in %q", got, want)
		}
	}
}
