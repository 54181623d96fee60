package schedule

import (
	"slices"
	"time"
)

// Latest returns the last due time in (after, now], with the number of earlier
// ones in Missed. It reports false if there is none. It counts by the day, so
// a year of downtime is quick.
func (cal Calendar) Latest(after, now time.Time, crons ...*Cron) (Due, bool) {
	end := now.Unix() + 1
	first, c := cal.first(after.Unix()+1, end, crons)
	if c == nil {
		return Due{}, false
	}
	// Bisect: last is due, and nothing is from end on.
	last := first
	for from := last + 1; from < end; from = last + 1 + (end-last-1)/2 {
		if at, due := cal.first(from, end, crons); due != nil {
			last, c = at, due
		} else {
			end = from
		}
	}
	return Due{At: time.Unix(last, 0).UTC(), Cron: c.text, Missed: cal.countInAnyZone(first, last, crons)}, true
}

// count returns the number of due instants in [from, end).
func (cal Calendar) count(from, end int64, crons []*Cron) int {
	n := 0
	periods := distinctPeriods(crons)
	for s := range cal.segments(from, end) {
		if s.skipped > 0 {
			// Whatever the gap held falls on this one instant.
			if _, due := cal.first(s.from, s.from+1, crons); due != nil {
				n++
			}
			s.from++
		}
		for open, closes := cal.Quiet.open(s.from + s.offset); open < s.to+s.offset; open, closes = cal.Quiet.open(closes) {
			part := s
			part.from, part.to = open-s.offset, min(closes-s.offset, s.to)
			n += countTicks(part, periods) + countMinutes(part, crons, periods)
		}
	}
	return n
}

// distinctPeriods lists the "@every" periods, shortest first, without those
// that only repeat the ticks of a shorter one.
func distinctPeriods(crons []*Cron) []int64 {
	var all, distinct []int64
	for _, c := range crons {
		if c.every > 0 {
			all = append(all, c.every)
		}
	}
	slices.Sort(all)
	for _, period := range all {
		if !isTick(period, distinct) {
			distinct = append(distinct, period)
		}
	}
	return distinct
}

func isTick(at int64, periods []int64) bool {
	return slices.ContainsFunc(periods, func(period int64) bool { return at%period == 0 })
}

// countTicks counts the instants of s that are a multiple of any period.
func countTicks(s segment, periods []int64) int {
	if len(periods) == 0 {
		return 0
	}
	n := int((roundUp(s.to, periods[0]) - roundUp(s.from, periods[0])) / periods[0])
	for i := 1; i < len(periods); i++ {
		for at := roundUp(s.from, periods[i]); at < s.to; at += periods[i] {
			if !isTick(at, periods[:i]) {
				n++
			}
		}
	}
	return n
}

// countMinutes counts the instants of s that the fields of any cron name and
// that are no tick of a period. s lies within one wall day.
func countMinutes(s segment, crons []*Cron, periods []int64) int {
	midnight := roundDown(s.from+s.offset, day)
	date := time.Unix(midnight, 0).UTC()
	_, month, dayOfMonth := date.Date()
	var hours set
	var minutes [24]set
	for _, c := range crons {
		if c.runsOn(month, dayOfMonth, date.Weekday()) && (c.elapsed || !s.repeat) {
			hours |= c.hours
			for h := range c.hours.all() {
				minutes[h] |= c.minutes
			}
		}
	}
	dayStart := midnight - s.offset
	from, to := int(roundUp(s.from-dayStart, minute)/minute), int(roundUp(s.to-dayStart, minute)/minute)
	n := 0
	for h := range hours.all() {
		named := minutes[h] & between(from-h*60, to-h*60)
		n += named.len()
		if len(periods) == 0 {
			continue
		}
		for m := range named.all() {
			if isTick(dayStart+int64(h*hour+m*minute), periods) {
				n--
			}
		}
	}
	return n
}
