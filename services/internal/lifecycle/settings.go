package lifecycle

import (
	"cmp"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/pkg/skill"
)

// settings are in the log so that every process agrees on them.
type settings struct {
	schedule events.ScheduleConfigured
	// calendar has no Zone until the log names one that this program knows.
	calendar      schedule.Calendar
	calendarSince time.Time
	ceiling       events.CeilingConfigured
	userCeiling   skill.Level
	// approvers is empty until it has been set.
	approvers events.Approvers
}

func (c *settings) apply(e events.Event) {
	switch data := e.Data.(type) {
	case *events.ScheduleConfigured:
		if data.Timezone != c.schedule.Timezone || data.QuietHours != c.schedule.QuietHours {
			c.calendarSince = e.Time
			if calendar, err := schedule.NewCalendar(data.Timezone, data.QuietHours); err == nil {
				c.calendar = calendar
			} else {
				c.calendar = schedule.Calendar{}
			}
		}
		c.schedule = *data
	case *events.ApprovalConfigured:
		c.approvers = data.Approvers
	case *events.CeilingConfigured:
		c.ceiling, c.userCeiling = *data, levelOr(data.Ceiling, skill.Public)
	}
}

// Calendar returns the zone and quiet hours that schedulers follow.
func (s *State) Calendar() (schedule.Calendar, bool) {
	return s.settings.calendar, s.settings.calendar.Zone != nil
}

// catchUpWindow is how long after its time a missed trigger still fires.
func (s *State) catchUpWindow() time.Duration {
	return time.Duration(s.settings.schedule.CatchUpSeconds) * time.Second
}

// ConfigureSchedule records a process's schedule settings. Unless they were
// stated, they are mere defaults and give way to what the log already has.
func (s *State) ConfigureSchedule(want events.ScheduleConfigured, stated bool) (events.Data, error) {
	if !shouldRecord(s.settings.schedule, want, stated) {
		return nil, nil
	}
	return &want, nil
}

// ConfigureCeiling is ConfigureSchedule for the user's ceiling.
func (s *State) ConfigureCeiling(level skill.Level, stated bool) (events.Data, error) {
	want := events.CeilingConfigured{Ceiling: level.String()}
	if !shouldRecord(s.settings.ceiling, want, stated) {
		return nil, nil
	}
	return &want, nil
}

// shouldRecord reports whether want differs from the log, and was stated or is the first.
func shouldRecord[Setting comparable](have, want Setting, stated bool) bool {
	var unset Setting
	return have != want && (stated || have == unset)
}

// ConfigureApproval is ConfigureSchedule for the number of approvers. The default
// is not recorded.
func (s *State) ConfigureApproval(want events.Approvers, stated bool) (events.Data, error) {
	if !stated || want == cmp.Or(s.settings.approvers, events.OneApprover) {
		return nil, nil
	}
	return &events.ApprovalConfigured{Approvers: want}, nil
}
