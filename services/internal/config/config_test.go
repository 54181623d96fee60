package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/config"
)

func loadFiles(t *testing.T, main, triggerfish string) (config.Config, error) {
	dir := t.TempDir()
	for name, text := range map[string]string{"skillbus.yaml": main, "triggerfish.yaml": triggerfish} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load(filepath.Join(dir, "skillbus.yaml"))
}

func TestFilesAsPeopleWriteThem(t *testing.T) {
	const (
		head  = "user_ceiling: internal\nscheduler:\n  timezone: Europe/Stockholm\n"
		clean = head + "  quiet_hours: \"22:00-07:00\"\n"
		from  = head + "  quiet_hours_from: triggerfish.yaml\n"
	)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := events.ScheduleConfigured{Timezone: "Europe/Stockholm", QuietHours: "22:00-07:00", MinIntervalSeconds: 60, CatchUpSeconds: 12 * 3600}
	for name, files := range map[string][2]string{
		"clean":             {clean},
		"Notepad":           {"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")},
		"PowerShell":        {utf16},
		"fenced":            {"---\n" + clean + "---\n"},
		"unquoted":          {head + "  quiet_hours: 22:00 - 7:00\n"},
		"Triggerfish text":  {from, "models: {}\nscheduler:\n  trigger:\n    quiet_hours: \"22:00-07:00\"\n"},
		"Triggerfish hours": {from, "scheduler:\n  trigger:\n    quiet_hours: {start: 22, end: 07}\n"},
	} {
		c, err := loadFiles(t, files[0], files[1])
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got, _ := c.Scheduler.Settings(); got != want || c.Ceiling() != skill.Internal {
			t.Errorf("%s: got %+v and %v", name, got, c.Ceiling())
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"user_celing: PUBLIC":                                         `skillbus.yaml:1: unknown key "user_celing"`,
		"user_ceiling: INTERAL":                                       "did you mean INTERNAL",
		"public_url: skills.example.com":                              "must be a scheme and a host",
		"scheduler:\n\ttimezone: UTC":                                 "skillbus.yaml:2: a character here cannot start YAML; indent with spaces",
		"scheduler: {timezone: Mars/Olympus}":                         "Mars/Olympus",
		"oidc: {recheck: 300}":                                        "skillbus.yaml:1: `300` is not a duration",
		"scheduler: {catch_up: 12}":                                   `skillbus.yaml:1: "12" is not a duration`,
		"scheduler: {quiet_hours: 10pm-7am}":                          "24-hour clock",
		"scheduler: {quiet_hours_from: triggerfish.yaml}":             "has no scheduler.trigger.quiet_hours",
		"scheduler: {quiet_hours_from: absent.yaml}":                  "absent.yaml",
		"```yaml\npublic_index: true\n```":                            "skillbus.yaml:1: this is a Markdown fence",
		"public_index:\u00a0true\nnotify: []":                         "skillbus.yaml:1: there is a no-break space",
		"scheduler:\n\u00a0 timezone: UTC":                            "skillbus.yaml:2: there is a no-break space",
		"scanner:\n  rules:\n  - pattern: ‘x’":                        "skillbus.yaml:3: the value is in curly quotes",
		`scheduler: {quiet_hours_from: "C:\Users\a"}`:                 "put the value in single quotes",
		"# caf\xe9\npublic_index: true":                               "not UTF-8",
		"scanner: {second_opinion: {}}":                               "either a command",
		"scanner: {second_opinion: {url: 'http://a.test'}}":           "needs a model",
		"scanner: {second_opinion: {command: [m], allow_env: [A=b]}}": "a variable's name, not its value",
		"scheduler: UTC":                                              "skillbus.yaml:1: this key takes no value like `UTC`",
		"public_index: false\n---\nuser_ceiling: PUBLIC":              "a second YAML document",
	} {
		if _, err := loadFiles(t, text, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}
