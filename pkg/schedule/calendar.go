package schedule

import (
	"cmp"
	"iter"
	"strings"
	"time"
	_ "time/tzdata" // for machines and images without a zone database
)

// Calendar places triggers in time. The zero value is UTC without quiet hours.
type Calendar struct {
	Zone  *time.Location
	Quiet QuietHours
}

// NewCalendar takes an IANA zone name, or "" for the machine's zone, and quiet
// hours as [ParseQuietHours] reads them.
func NewCalendar(zone, quietHours string) (Calendar, error) {
	location, err := time.LoadLocation(cmp.Or(strings.TrimSpace(zone), "Local"))
	if err != nil {
		return Calendar{}, unknownZoneError(zone)
	}
	quiet, err := ParseQuietHours(quietHours)
	if err != nil {
		return Calendar{}, err
	}
	return Calendar{location, quiet}, nil
}

// IsQuiet reports whether t lies in quiet hours.
func (cal Calendar) IsQuiet(t time.Time) bool {
	return cal.Quiet.covers(t.Unix() + cal.offset(t.Unix()))
}

// QuietUntil returns the first moment from t on that is not quiet.
func (cal Calendar) QuietUntil(t time.Time) time.Time {
	if !cal.IsQuiet(t) {
		return t
	}
	for s := range cal.segments(t.Unix(), t.Unix()+searchLimit) {
		if wall, _ := cal.Quiet.open(s.from + s.offset); wall < s.to+s.offset {
			return time.Unix(wall-s.offset, 0).In(t.Location())
		}
	}
	return t
}

// A segment is the instants [from, to), in which the clocks do not change.
type segment struct {
	from, to int64
	offset   int64 // wall time less instant
	skipped  int64 // how far the clocks jumped forward at from
	repeat   bool  // the clocks went back, and have shown these wall times before
}

// segments cuts [from, end) wherever the clocks change or stop repeating.
func (cal Calendar) segments(from, end int64) iter.Seq[segment] {
	return func(yield func(segment) bool) {
		for from < end {
			s := cal.segmentFrom(from)
			s.to = min(s.to, end)
			if !yield(s) {
				return
			}
			from = s.to
		}
	}
}

func (cal Calendar) segmentFrom(from int64) segment {
	s := segment{from: from, to: never, offset: cal.offset(from)}
	start, end := cal.local(from).ZoneBounds()
	if !end.IsZero() {
		// Past a zone's listed changes, ZoneBounds ends a leap year a day early.
		if s.to = end.Unix(); s.to <= from {
			s.to = roundUp(from+1, day)
		}
	}
	if changed := start.Unix(); !start.IsZero() && from-changed <= day {
		jump := s.offset - cal.offset(changed-1)
		if jump > 0 && from == changed {
			s.skipped = jump
		}
		if from < changed-jump {
			s.repeat, s.to = true, min(s.to, changed-jump)
		}
	}
	return s
}

func (cal Calendar) local(instant int64) time.Time {
	return time.Unix(instant, 0).In(cmp.Or(cal.Zone, time.UTC))
}

func (cal Calendar) offset(instant int64) int64 {
	_, offset := cal.local(instant).Zone()
	return int64(offset)
}
