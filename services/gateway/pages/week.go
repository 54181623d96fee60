package pages

import (
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/schedule"
)

const (
	daysShown    = 7
	minutesInDay = 24 * 60
	// markLength is about the width of a mark in the picture, so closer times share one.
	markLength = 10 * time.Minute
	namesInDay = 6
)

// day is one row of the week's picture.
type day struct {
	// Start and End are not 24 hours apart if the clocks change.
	Start, End time.Time
	// First has the earliest skills, and Skills counts all that are due.
	First  []dueSkill
	Skills int
	// marks has, for each markLength from Start, a time that is due in it or else zero.
	marks []time.Time
}

type dueSkill struct {
	At            time.Time
	Skill, Digest string
}

// span is part of a day, in percent.
type span struct{ From, Width float64 }

func percent(minutes int) float64 { return float64(minutes*10000/minutesInDay) / 100 }
func placeOf(t time.Time) float64 { return percent(t.Hour()*60 + t.Minute()) }

func weekFrom(now time.Time) (days [daysShown]day) {
	for i := range days {
		d := &days[i]
		d.Start, d.End = startOfDay(now, i), startOfDay(now, i+1)
		d.marks = make([]time.Time, (d.End.Sub(d.Start)+markLength-1)/markLength)
	}
	return days
}

// startOfDay is the first instant of the date that many days after t's, in t's zone.
func startOfDay(t time.Time, days int) time.Time {
	year, month, date := t.Date()
	noon := time.Date(year, month, date+days, 12, 0, 0, 0, t.Location())
	start := time.Date(year, month, date+days, 0, 0, 0, 0, t.Location())
	if start.Day() != noon.Day() {
		_, start = start.ZoneBounds() // The clocks skip this midnight.
	}
	return start
}

// Date names the day in an address.
func (d day) Date() string { return d.Start.Format(time.DateOnly) }

// ClocksChange reports a day that is longer or shorter than others.
func (d day) ClocksChange() bool { return d.End.Sub(d.Start) != 24*time.Hour }

// More counts the skills that First leaves out.
func (d day) More() int { return d.Skills - len(d.First) }

// Marks gives the place of each mark, in percent.
func (d day) Marks() (places []float64) {
	for _, at := range d.marks {
		if !at.IsZero() {
			places = append(places, placeOf(at))
		}
	}
	return places
}

// next returns the first time after the given one at which crons are due on this day, or zero.
func (d *day) next(calendar schedule.Calendar, crons []*schedule.Cron, after time.Time) time.Time {
	if after.Before(d.Start) {
		after = d.Start.Add(-time.Second)
	}
	if due, ok := calendar.Next(after, crons...); ok && due.At.Before(d.End) {
		return due.At.In(calendar.Zone)
	}
	return time.Time{}
}

// mark draws the times of crons from first on. It passes over what is drawn already, so
// that many frequent triggers cost little more than one.
func (d *day) mark(calendar schedule.Calendar, crons []*schedule.Cron, first time.Time) {
	for at := first; !at.IsZero(); {
		i := int(at.Sub(d.Start) / markLength)
		if d.marks[i].IsZero() {
			d.marks[i] = at
		}
		for i < len(d.marks) && !d.marks[i].IsZero() {
			i++
		}
		at = d.next(calendar, crons, d.Start.Add(time.Duration(i)*markLength-time.Second))
	}
}

func (d *day) add(skill dueSkill) {
	d.Skills++
	i := slices.IndexFunc(d.First, func(other dueSkill) bool { return skill.At.Before(other.At) })
	if i < 0 {
		i = len(d.First)
	}
	if i < namesInDay {
		d.First = slices.Insert(d.First[:min(len(d.First), namesInDay-1)], i, skill)
	}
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
