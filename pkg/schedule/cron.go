package schedule

import (
	"iter"
	"math"
	"math/bits"
	"time"
)

// Times inside this package are whole seconds. An instant counts from the Unix
// epoch; a wall time is an instant plus its zone's offset, so its days all have
// 24 hours.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// searchLimit bounds every search. The rarest date, 29 February on a given
	// weekday, can be 40 years away.
	searchLimit = 41 * 366 * day
	never       = math.MaxInt64
)

// Cron is a parsed trigger expression. It is safe for concurrent use.
type Cron struct {
	text string
	// zone is nil for a cron that follows the calendar's.
	zone *time.Location

	// every is the period of an "@every", in seconds. The rest is then unused.
	every int64

	minutes, hours, days, months, weekdays set

	eitherDay bool // a date may match days or weekdays, and need not match both
	elapsed   bool // the job follows elapsed time when the clocks change
}

// String returns the expression as written, with single spaces.
func (c *Cron) String() string { return c.text }

// MinInterval returns the shortest gap between two due times, leaving changes
// of the clocks aside.
func (c *Cron) MinInterval() time.Duration {
	if c.every > 0 {
		return time.Duration(c.every) * time.Second
	}
	times := c.timesOfDay()
	shortest := c.minDayGap() - (times[len(times)-1] - times[0])
	for i := 1; i < len(times); i++ {
		shortest = min(shortest, times[i]-times[i-1])
	}
	return time.Duration(shortest) * time.Second
}

// timesOfDay lists the seconds after midnight at which c runs.
func (c *Cron) timesOfDay() []int64 {
	var times []int64
	for h := range c.hours.all() {
		for m := range c.minutes.all() {
			times = append(times, int64(h*hour+m*minute))
		}
	}
	return times
}

// minDayGap is the shortest time between two dates of c. Weekdays and leap years
// repeat after 28 years, so two rounds show every gap.
func (c *Cron) minDayGap() int64 {
	const end = 2 * 28 * 366 * day
	shortest := int64(searchLimit)
	for date := c.nextDate(0, end); date != never && shortest > day; {
		next := c.nextDate(date+day, end)
		shortest, date = min(shortest, next-date), next
	}
	return shortest
}

func (c *Cron) runsOn(month time.Month, dayOfMonth int, weekday time.Weekday) bool {
	if !c.months.has(int(month)) {
		return false
	}
	if c.eitherDay {
		return c.days.has(dayOfMonth) || c.weekdays.has(int(weekday))
	}
	return c.days.has(dayOfMonth) && c.weekdays.has(int(weekday))
}

// nextDate returns the first wall midnight in [midnight, end) that starts a
// date of c, or never.
func (c *Cron) nextDate(midnight, end int64) int64 {
	for midnight < end {
		date := time.Unix(midnight, 0).UTC()
		year, month, dayOfMonth := date.Date()
		switch {
		case c.runsOn(month, dayOfMonth, date.Weekday()):
			return midnight
		case c.months.has(int(month)):
			midnight += day
		default:
			midnight = time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC).Unix()
		}
	}
	return never
}

// nextTimeOfDay returns the first of c's times that is at or after the given
// second of the day and outside quiet hours, or never.
func (c *Cron) nextTimeOfDay(second int64, quiet QuietHours) int64 {
	from := int(roundUp(second, minute) / minute)
	for h := range (c.hours & between(from/60, 24)).all() {
		if open := c.minutes & between(from-h*60, 60) &^ quiet.minutesOf(h); open != 0 {
			return int64(h*hour + open.first()*minute)
		}
	}
	return never
}

// nextWall returns the first wall time in [from, end) that c names outside
// quiet hours, or never.
func (c *Cron) nextWall(from, end int64, quiet QuietHours) int64 {
	for date := c.nextDate(roundDown(from, day), end); date != never; date = c.nextDate(date+day, end) {
		if second := c.nextTimeOfDay(max(from-date, 0), quiet); second < end-date {
			return date + second
		}
	}
	return never
}

func roundDown(n, unit int64) int64 { return n - (n%unit+unit)%unit }
func roundUp(n, unit int64) int64   { return roundDown(n+unit-1, unit) }

// A set holds the values of one cron field, a bit for each.
type set uint64

// between is the set of low up to, but without, high. Either may lie outside
// 0 to 63.
func between(low, high int) set {
	return (1<<max(high, 0) - 1) &^ (1<<max(low, 0) - 1)
}

func (s set) has(n int) bool { return s>>n&1 != 0 }
func (s set) len() int       { return bits.OnesCount64(uint64(s)) }
func (s set) first() int     { return bits.TrailingZeros64(uint64(s)) }

func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}
