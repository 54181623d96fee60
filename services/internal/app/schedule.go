package app

import (
	"time"

	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

// Timetables lists the triggers of the active versions.
func (c Caller) Timetables() ([]lifecycle.Timetable, error) {
	return store.Peek(c.gate.Log, func(s *lifecycle.State) ([]lifecycle.Timetable, error) { return s.Timetables(c.Principal) })
}

// Calendar returns the zone and quiet hours that triggers follow, or UTC while
// those are unknown.
func (g *Gate) Calendar() (calendar schedule.Calendar) {
	g.Log.View(func(s *lifecycle.State) { calendar, _ = s.Calendar() })
	if calendar.Zone == nil {
		calendar.Zone = time.UTC
	}
	return calendar
}
