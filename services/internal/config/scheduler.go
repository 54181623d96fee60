package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/thlib/go-timezone-local/tzlocal"
	"gopkg.in/yaml.v3"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/schedule"
)

// Scheduler is the scheduler section.
type Scheduler struct {
	Timezone       string     `yaml:"timezone"`
	QuietHours     QuietHours `yaml:"quiet_hours"`
	QuietHoursFrom string     `yaml:"quiet_hours_from"`
	MinInterval    *Duration  `yaml:"min_interval"`
	CatchUp        *Duration  `yaml:"catch_up"`
}

// Settings fills in the defaults. s may be nil.
func (s *Scheduler) Settings() (events.ScheduleConfigured, error) {
	s = cmp.Or(s, &Scheduler{})
	settings := events.ScheduleConfigured{
		Timezone:           s.Timezone,
		QuietHours:         string(s.QuietHours),
		MinIntervalSeconds: s.MinInterval.secondsOr(time.Minute),
		CatchUpSeconds:     s.CatchUp.secondsOr(12 * time.Hour),
	}
	// The log must name the zone, since other machines follow it too.
	if settings.Timezone == "" || strings.EqualFold(settings.Timezone, "Local") {
		var err error
		if settings.Timezone, err = machineZone(); err != nil {
			return settings, err
		}
	}
	_, err := schedule.NewCalendar(settings.Timezone, settings.QuietHours)
	return settings, err
}

// resolve reads quiet_hours_from, which is relative to dir, and checks the rest.
func (s *Scheduler) resolve(dir string) error {
	if s == nil {
		return nil
	}
	if s.QuietHoursFrom != "" {
		if s.QuietHours != "" {
			return errors.New("scheduler has both quiet_hours and quiet_hours_from; keep one")
		}
		var err error
		if s.QuietHours, err = triggerfishQuietHours(dir, s.QuietHoursFrom); err != nil {
			return fmt.Errorf("scheduler.quiet_hours_from: %w", err)
		}
	}
	if _, err := s.Settings(); err != nil {
		return fmt.Errorf("scheduler: %w", err)
	}
	return nil
}

func triggerfishQuietHours(dir, path string) (_ QuietHours, err error) {
	if path, err = absolute(dir, path); err != nil {
		return "", err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	var file struct {
		Scheduler struct {
			Trigger struct {
				QuietHours QuietHours `yaml:"quiet_hours"`
			}
		}
	}
	if err := yaml.Unmarshal(data, &file); err != nil {
		return "", cmp.Or(checkPasted(path, data), explain(path, err))
	}
	if file.Scheduler.Trigger.QuietHours == "" {
		return "", cmp.Or(checkPasted(path, data), fmt.Errorf("%s has no scheduler.trigger.quiet_hours; "+
			"add it there, or set quiet_hours here", path))
	}
	return file.Scheduler.Trigger.QuietHours, nil
}

// QuietHours is written "22:00-07:00" or {start: 22, end: 7}.
type QuietHours string

// UnmarshalYAML implements yaml.Unmarshaler.
func (q *QuietHours) UnmarshalYAML(node *yaml.Node) error {
	text := node.Value
	if node.Kind != yaml.ScalarNode {
		var span struct{ Start, End string }
		if err := node.Decode(&span); err != nil || span.Start == "" || span.End == "" {
			return fmt.Errorf(`line %d: write quiet_hours as "22:00-07:00" or {start: 22, end: 7}`, node.Line)
		}
		text = withMinutes(span.Start) + "-" + withMinutes(span.End)
	}
	hours, err := schedule.ParseQuietHours(text)
	if err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	*q = QuietHours(hours.String())
	return nil
}

func withMinutes(clock string) string {
	if strings.Contains(clock, ":") {
		return clock
	}
	return clock + ":00"
}

// Duration is written with its unit, such as 90s or 12h.
type Duration time.Duration

// UnmarshalYAML implements yaml.Unmarshaler.
func (d *Duration) UnmarshalYAML(node *yaml.Node) error {
	parsed, err := time.ParseDuration(node.Value)
	if err != nil || parsed < 0 {
		return fmt.Errorf("line %d: %q is not a duration; write it with the unit s, m or h, such as 90s or 12h", node.Line, node.Value)
	}
	*d = Duration(parsed)
	return nil
}

func (d *Duration) secondsOr(fallback time.Duration) int64 {
	return int64(time.Duration(*cmp.Or(d, new(Duration(fallback)))) / time.Second)
}

// machineZone returns the IANA name of the machine's time zone.
func machineZone() (string, error) {
	name, err := tzlocal.RuntimeTZ()
	if _, overridden := os.LookupEnv("TZ"); overridden {
		// Go names the local zone after TZ, and has settled what that means.
		name, err = time.Local.String(), nil
		if _, inDatabase, ok := strings.Cut(name, "zoneinfo/"); ok {
			name = inDatabase
		}
	}
	if err == nil && name != "Local" {
		return name, nil
	}
	// Containers often have no zone file, and so run on UTC.
	if abbreviation, _ := time.Now().Zone(); abbreviation == "UTC" {
		return "UTC", nil
	}
	return "", errors.New("this machine's time zone has no known name; set scheduler.timezone in skillbus.yaml, such as Europe/Stockholm")
}
