package skill_test

import (
	"strings"
	"testing"

	"github.com/skillbus/skillbus/pkg/skill"
)

func TestTriggersAreLimited(t *testing.T) {
	parse := func(n int) error {
		_, err := skill.Parse([]byte("---\nname: a\ndescription: b\ntriggers:\n" + strings.Repeat("  - cron: \"@daily\"\n", n) + "---\n"))
		return err
	}
	if at, past := parse(skill.MaxTriggers), parse(skill.MaxTriggers+1); at != nil || past == nil || !strings.Contains(past.Error(), "SKILL.md:105: a skill may have 100 triggers") {
		t.Errorf("got %v at the limit, and %v past it", at, past)
	}
}

func TestATriggersZoneIsRead(t *testing.T) {
	want := []skill.Trigger{{Cron: "@daily", Timezone: "Asia/Tokyo"}}
	for _, key := range []string{"timezone", "tz"} {
		file := "---\nname: a\ndescription: b\ntriggers:\n  - cron: '@daily'\n    " + key + ": Asia/Tokyo\n---\n"
		same(t, want, must(skill.Parse([]byte(file))).Triggers)
		same(t, want, must(must(draft(`"triggers": [{"cron": "@daily", "`+key+`": "Asia/Tokyo"}]`)).Manifest()).Triggers)
	}
}

// Any text was once accepted there, and such versions are still stored.
func TestASkillWithAnUnknownZoneStillLoads(t *testing.T) {
	for _, zone := range []string{"Eastern", "[a, b]", ""} {
		if _, err := skill.Parse([]byte("---\nname: a\ndescription: b\ntriggers:\n  - cron: '@daily'\n    tz: " + zone + "\n---\n")); err != nil {
			t.Errorf("%q: %v", zone, err)
		}
	}
}
