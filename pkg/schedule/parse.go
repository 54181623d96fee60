package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// maxLength leaves room to list every value of every field.
const maxLength = 1024

// Parse reads five cron fields, a shorthand such as "@daily", or "@every D"
// with D in whole seconds. It refuses a date that never comes.
func Parse(expr string) (*Cron, error) {
	if len(expr) > maxLength {
		return nil, fmt.Errorf("cron is longer than %d characters; use ranges such as 1-5 and steps such as */10", maxLength)
	}
	words := strings.Fields(expr)
	c := &Cron{text: strings.Join(words, " ")}
	if err := c.parse(words); err != nil {
		return nil, fmt.Errorf("cron %q: %w", c.text, err)
	}
	return c, nil
}

func (c *Cron) parse(words []string) error {
	if len(words) == 0 {
		return errors.New(`it is empty; give five fields, such as "0 7 * * *" for 07:00 every day`)
	}
	first := strings.ToLower(words[0])
	switch {
	case strings.HasPrefix(first, "tz="), strings.HasPrefix(first, "cron_tz="):
		return fmt.Errorf("a time zone is not part of the expression; remove %q, and set the trigger's timezone or scheduler.timezone", words[0])
	case first == "@every":
		return c.parseEvery(strings.Join(words[1:], ""))
	case strings.HasPrefix(first, "@"):
		fields := shorthands[strings.ToLower(c.text)]
		if fields == "" {
			return errors.New(`no such shorthand; use @hourly, @daily, @weekly, @monthly, @yearly or "@every 90m"`)
		}
		return c.parseFields(strings.Fields(fields))
	case len(words) == 6, len(words) == 7:
		return fmt.Errorf("it has %d fields; give five (minute, hour, day of month, month, day of week), with no seconds, year or command", len(words))
	case len(words) != 5:
		return fmt.Errorf(`it needs five fields (minute, hour, day of month, month, day of week) and has %d; "0 7 * * *" is 07:00 every day`, len(words))
	}
	return c.parseFields(words)
}

var shorthands = map[string]string{
	"@hourly":   "0 * * * *",
	"@daily":    "0 0 * * *",
	"@midnight": "0 0 * * *",
	"@weekly":   "0 0 * * 0",
	"@monthly":  "0 0 1 * *",
	"@yearly":   "0 0 1 1 *",
	"@annually": "0 0 1 1 *",
}

func (c *Cron) parseEvery(duration string) error {
	d, err := time.ParseDuration(duration)
	if err != nil {
		return errors.New(`@every needs a duration in h, m and s, such as "@every 90m", or "@every 48h" for two days`)
	}
	if d < time.Second || d%time.Second != 0 {
		return errors.New(`@every needs whole seconds, at least one, such as "@every 30s"`)
	}
	c.every = int64(d / time.Second)
	return nil
}

func (c *Cron) parseFields(words []string) error {
	for i, into := range []*set{&c.minutes, &c.hours, &c.days, &c.months, &c.weekdays} {
		f := fields[i]
		for item := range strings.SplitSeq(words[i], ",") {
			values, ok := f.parse(item)
			if !ok {
				return fmt.Errorf("%q is not valid as the %s; use *, or %s, alone or in lists (a,b), rising ranges (a-b) and steps (*/n)", words[i], f.name, f.values)
			}
			*into |= values
		}
	}
	starred := func(word string) bool { return word[0] == '*' || word[0] == '?' }
	c.elapsed = strings.ContainsAny(words[1], "*?")
	c.eitherDay = !starred(words[2]) && !starred(words[4])
	if !c.eitherDay && !c.dateExists() {
		return fmt.Errorf("it would never run, because month %s has no day %s; choose a date that exists", words[3], words[2])
	}
	return nil
}

func (c *Cron) dateExists() bool {
	const leapYear = 2000
	for month := range c.months.all() {
		lastDay := time.Date(leapYear, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day()
		if c.days.first() <= lastDay {
			return true
		}
	}
	return false
}

// A field is one of the five places in an expression.
type field struct {
	place        cron.ParseOption
	name, values string
}

var fields = [...]field{
	{cron.Minute, "minute", "0 to 59"},
	{cron.Hour, "hour", "0 to 23"},
	{cron.Dom, "day of month", "1 to 31"},
	{cron.Month, "month", "1 to 12 or JAN to DEC"},
	{cron.Dow, "day of week", "0 to 7 or SUN to SAT"},
}

// parse reads one item of a list: a value or range, with or without a step.
func (f field) parse(item string) (set, bool) {
	if f.place != cron.Dow {
		return parseItem(f.place, item)
	}
	// The library's week ends at 6, so an item that reaches the closing Sunday
	// is read as hours, and 7 is folded onto 0.
	span, _, _ := strings.Cut(item, "/")
	step := item[len(span):]
	low, high, _ := strings.Cut(span, "-")
	start := 7
	if span != "7" && span != "7-7" {
		lows, ok := parseItem(cron.Dow, low)
		start = lows.first()
		closesWeek := high == "7" || strings.EqualFold(high, "sun") && start > 0
		if !ok || !closesWeek || lows.len() != 1 {
			return parseItem(cron.Dow, item)
		}
	}
	days, ok := parseItem(cron.Hour, fmt.Sprintf("%d-7%s", start, step))
	return (days | days>>7) & between(0, 7), ok
}

func parseItem(place cron.ParseOption, item string) (set, bool) {
	// The library panics on "TZ=", and reads "*-5" as "*".
	if strings.Contains(item, "=") || strings.Contains(item, "*-") || strings.Contains(item, "?-") {
		return 0, false
	}
	parsed, err := cron.NewParser(place).Parse(item)
	spec, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok {
		return 0, false
	}
	var values uint64
	switch place {
	case cron.Minute:
		values = spec.Minute
	case cron.Hour:
		values = spec.Hour
	case cron.Dom:
		values = spec.Dom
	case cron.Month:
		values = spec.Month
	default:
		values = spec.Dow
	}
	// The library marks * in the top bit.
	return set(values) & between(0, 60), true
}
