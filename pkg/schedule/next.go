package schedule

import "time"

// Due is a time at which a skill is to run.
type Due struct {
	At     time.Time // in UTC
	Cron   string    // the first of the given expressions that is due then
	Missed int       // earlier due times passed over; only [Calendar.Latest] counts them
}

// Next returns the first due time strictly after the given one. Crons that
// coincide give one due time. It reports false if quiet hours always silence
// them.
func (cal Calendar) Next(after time.Time, crons ...*Cron) (Due, bool) {
	at, c := cal.first(after.Unix()+1, never, crons)
	if c == nil {
		return Due{}, false
	}
	return Due{At: time.Unix(at, 0).UTC(), Cron: c.text}, true
}

// first returns the first due instant in [from, end) and its cron, which is nil
// if there is none.
func (cal Calendar) first(from, end int64, crons []*Cron) (int64, *Cron) {
	var due *Cron
	for _, c := range crons {
		next := cal.nextByFields
		if c.every > 0 {
			next = cal.nextByPeriod
		} else if c.hasZone() {
			next = cal.nextInOwnZone
		}
		if at := next(c, from, end); at < end {
			end, due = at, c
		}
	}
	return end, due
}

func (cal Calendar) nextByFields(c *Cron, from, end int64) int64 {
	if c.nextTimeOfDay(0, cal.Quiet) == never {
		return never
	}
	for s := range cal.segments(from, min(end, from+searchLimit)) {
		if s.repeat && !c.elapsed {
			continue
		}
		wall := s.from + s.offset
		if s.skipped > 0 && !c.elapsed && !cal.Quiet.covers(wall) && c.nextWall(wall-s.skipped, wall, cal.Quiet) != never {
			return s.from
		}
		if at := c.nextWall(wall, s.to+s.offset, cal.Quiet); at != never {
			return at - s.offset
		}
	}
	return never
}

func (cal Calendar) nextByPeriod(c *Cron, from, end int64) int64 {
	from = roundUp(from, c.every)
	// Ticks fall only on those times of the UTC day that are multiples of step.
	step := gcd(c.every, day)
	for s := range cal.segments(from, min(end, from+searchLimit)) {
		if cal.openTick(step, s.from, s.from+day, s.offset) == never {
			continue
		}
		if at := cal.openTick(c.every, s.from, s.to, s.offset); at != never {
			return at
		}
	}
	return never
}

// openTick returns the first multiple of period in [from, to) that is outside
// quiet hours at the given offset, or never.
func (cal Calendar) openTick(period, from, to, offset int64) int64 {
	for at := roundUp(from, period); at < to; {
		wall, _ := cal.Quiet.open(at + offset)
		if wall == at+offset {
			return at
		}
		at = roundUp(wall-offset, period)
	}
	return never
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
