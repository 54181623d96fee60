package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Describe puts the expression into English, such as "At 07:00 every day".
func (c *Cron) Describe() string {
	if c.every > 0 {
		return "Every " + describePeriod(c.every)
	}
	times, dates := c.describeTimes(), c.describeDates()
	if dates == everyDay && strings.HasPrefix(times, "Every") {
		return times + c.describeZone()
	}
	return times + " " + dates + c.describeZone()
}

func (c *Cron) describeZone() string {
	if !c.hasZone() {
		return ""
	}
	return ", " + c.zone.String() + " time"
}

const everyDay = "every day"

func describePeriod(seconds int64) string {
	n, unit := seconds, "second"
	switch {
	case seconds%hour == 0:
		n, unit = seconds/hour, "hour"
	case seconds%minute == 0:
		n, unit = seconds/minute, "minute"
	}
	if n == 1 {
		return unit
	}
	return fmt.Sprintf("%d %ss", n, unit)
}

func (c *Cron) describeTimes() string {
	times := c.timesOfDay()
	if len(times) <= 4 {
		var clocks []string
		for _, second := range times {
			clocks = append(clocks, clock(int(second/minute)))
		}
		return "At " + list(clocks)
	}
	period := int64(day / len(times))
	even := period*int64(len(times)) == day
	for i, second := range times {
		even = even && second == int64(i)*period
	}
	if even {
		return "Every " + describePeriod(period)
	}
	pastTheHour := func(m int) string { return fmt.Sprintf(":%02d", m) }
	text := "Every hour at " + c.minutes.describe(pastTheHour)
	if step := 60 / c.minutes.len(); c.minutes == multiples(step) {
		text = "Every " + describePeriod(int64(step)*minute)
	}
	if c.hours == between(0, 24) {
		return text
	}
	if first, n := c.hours.first(), c.hours.len(); c.hours == between(first, first+n) {
		return fmt.Sprintf("%s from %s to %s", text, clock(int(times[0]/minute)), clock(int(times[len(times)-1]/minute)))
	}
	return fmt.Sprintf("At %s past hours %s", c.minutes.describe(pastTheHour), c.hours.describe(strconv.Itoa))
}

// multiples is the minutes of an hour that a step divides evenly, if it can.
func multiples(step int) set {
	var minutes set
	for m := 0; m < 60 && 60%step == 0; m += step {
		minutes |= 1 << m
	}
	return minutes
}

func (c *Cron) describeDates() string {
	anyDay, anyWeekday := c.days == between(1, 32), c.weekdays == between(0, 7)
	// Sunday goes last, so that a weekend reads "Saturday and Sunday".
	weekdays := (c.weekdays&^1 | c.weekdays&1<<7).describe(func(n int) string { return time.Weekday(n % 7).String() })
	days := "on day " + c.days.describe(strconv.Itoa)
	months, inMonths := "the month", ""
	if c.months != between(1, 13) {
		months = c.months.describe(func(n int) string { return time.Month(n).String() })
		inMonths = " in " + months
	}
	switch {
	case anyDay && anyWeekday, c.eitherDay && (anyDay || anyWeekday):
		return everyDay + inMonths
	case anyDay:
		return "on " + weekdays + inMonths
	case anyWeekday:
		return days + " of " + months
	case c.eitherDay:
		return days + " of " + months + " and on " + weekdays + inMonths
	}
	return days + " of " + months + ", but only on " + weekdays
}

// describe lists the members of s, with three or more in a row as "a to b".
func (s set) describe(name func(int) string) string {
	var parts []string
	for values := slices.Collect(s.all()); len(values) > 0; {
		run := 1
		for run < len(values) && values[run] == values[0]+run {
			run++
		}
		if run < 3 {
			parts, values = append(parts, name(values[0])), values[1:]
		} else {
			parts, values = append(parts, name(values[0])+" to "+name(values[run-1])), values[run:]
		}
	}
	return list(parts)
}

func list(parts []string) string {
	last := len(parts) - 1
	if last == 0 {
		return parts[0]
	}
	return strings.Join(parts[:last], ", ") + " and " + parts[last]
}
