package pages

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	daysShown    = 7
	slotLength   = 30 * time.Minute
	minutesInDay = 24 * 60
	slotsInDay   = minutesInDay / 30
	// Skills beyond these limits are counted, not named.
	maxNamesInSlot, maxRows = 5, 200
)

type weekPage struct {
	Calendar schedule.Calendar
	Days     [daysShown]day
	Quiet    []span
	// Now is how far today has gone, in percent.
	Now      float64
	Skills   []timetable
	Unlisted int
}

type day struct {
	Date  time.Time
	Slots [slotsInDay]slot
}

// slot is half an hour of a day, and the skills that are due in it.
type slot struct {
	First time.Time
	Names []string
	More  int
}

// span is part of a day, in percent.
type span struct{ From, Width float64 }

type timetable struct {
	lifecycle.Timetable
	// Next is zero if quiet hours always silence it.
	Next time.Time
}

// X is the slot's place in its day, in percent.
func (s slot) X() float64 { return percent(minuteOf(s.First)) }

func percent(minutes int) float64 { return float64(minutes*10000/minutesInDay) / 100 }
func minuteOf(t time.Time) int    { return t.Hour()*60 + t.Minute() }

func (s *site) week(v request) error {
	all, err := v.Timetables()
	if err != nil {
		return err
	}
	return s.render(v, http.StatusOK, "week", weekOf(s.gate.Calendar(), all, time.Now()))
}

func weekOf(calendar schedule.Calendar, all []lifecycle.Timetable, now time.Time) *weekPage {
	now = now.In(calendar.Zone)
	page := &weekPage{Calendar: calendar, Quiet: quietSpans(calendar.Quiet), Now: percent(minuteOf(now))}
	for i := range page.Days {
		page.Days[i].Date = dateOf(now).AddDate(0, 0, i)
	}
	slices.SortFunc(all, func(a, b lifecycle.Timetable) int { return cmp.Compare(a.Skill, b.Skill) })
	// Many skills share a schedule, whose times are worked out once.
	known := map[string][]time.Time{}
	for _, t := range all {
		var key string
		for _, cron := range t.Crons {
			key += cron.String() + " " + cron.Zone() + "\n"
		}
		if _, ok := known[key]; !ok {
			known[key] = dueInSlots(calendar, t.Crons, now)
		}
		listed := timetable{Timetable: t}
		for i, at := range known[key] {
			if i == 0 {
				listed.Next = at
			}
			page.place(t.Skill, at)
		}
		page.Skills = append(page.Skills, listed)
	}
	slices.SortStableFunc(page.Skills, func(a, b timetable) int { return a.Next.Compare(b.Next) })
	page.Unlisted = max(len(page.Skills)-maxRows, 0)
	page.Skills = page.Skills[:len(page.Skills)-page.Unlisted]
	return page
}

// dueInSlots returns the first due time of each slot, up to one past the week.
func dueInSlots(calendar schedule.Calendar, crons []*schedule.Cron, now time.Time) (times []time.Time) {
	for after := now; after.Sub(now) < (daysShown*24+1)*time.Hour; {
		due, ok := calendar.Next(after, crons...)
		if !ok {
			break
		}
		times = append(times, due.At.In(calendar.Zone))
		after = due.At.Truncate(slotLength).Add(slotLength - time.Second)
	}
	return times
}

func (p *weekPage) place(name string, at time.Time) {
	days := int(dateOf(at).Sub(p.Days[0].Date).Hours() / 24)
	if days >= daysShown {
		return
	}
	s := &p.Days[days].Slots[minuteOf(at)*slotsInDay/minutesInDay]
	if s.First.IsZero() || at.Before(s.First) {
		s.First = at
	}
	if len(s.Names) == maxNamesInSlot {
		s.More++
	} else if !slices.Contains(s.Names, name) {
		s.Names = append(s.Names, name)
	}
}

// dateOf is t's date in UTC, where every day has 24 hours.
func dateOf(t time.Time) time.Time {
	year, month, day := t.Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

func quietSpans(quiet schedule.QuietHours) (spans []span) {
	calendar, start := schedule.Calendar{Quiet: quiet}, -1
	for minute := range minutesInDay + 1 {
		switch isQuiet := minute < minutesInDay && calendar.IsQuiet(time.Unix(int64(minute)*60, 0)); {
		case isQuiet && start < 0:
			start = minute
		case !isQuiet && start >= 0:
			spans, start = append(spans, span{percent(start), percent(minute - start)}), -1
		}
	}
	return spans
}
