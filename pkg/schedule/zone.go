package schedule

import (
	"fmt"
	"path"
	"slices"
	"sync"
	"time"
)

// ParseIn is [Parse] for a trigger that follows an IANA zone of its own, in
// place of the calendar's. Quiet hours stay in the calendar's zone. With an
// empty zone it is Parse.
func ParseIn(expr, zone string) (*Cron, error) {
	c, err := Parse(expr)
	if err != nil || zone == "" {
		return c, err
	}
	location, err := loadZone(zone)
	if err != nil {
		return nil, err
	}
	// A period is the same in every zone.
	if c.every == 0 {
		c.zone = location
	}
	return c, nil
}

// zones holds each *time.Location by its name, so that triggers share them.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if location, ok := zones.Load(name); ok {
		return location.(*time.Location), nil
	}
	// Other names, such as Local and posix/CET, mean something on one machine only.
	portable := name != "Local" && 'A' <= name[0] && name[0] <= 'Z' && path.Clean(name) == name
	location, err := time.LoadLocation(name)
	if err != nil || !portable {
		return nil, unknownZoneError(name)
	}
	zones.Store(name, location)
	return location, nil
}

func unknownZoneError(name string) error {
	return fmt.Errorf("time zone %.80q is unknown; use an IANA name with its capitals, such as Europe/Stockholm or UTC", name)
}

// Zone returns the name of c's own zone, or "" if it follows the calendar's.
func (c *Cron) Zone() string {
	if !c.hasZone() {
		return ""
	}
	return c.zone.String()
}

func (c *Cron) hasZone() bool { return c.zone != nil }

// maxSilenced is how many quiet spans in a row may hold all of a cron's times
// before it counts as never due. Two years show every way that two zones differ.
const maxSilenced = 800

func (cal Calendar) nextInOwnZone(c *Cron, from, end int64) int64 {
	own := Calendar{Zone: c.zone}
	for range maxSilenced {
		at := own.nextByFields(c, from, end)
		if at >= end {
			break
		}
		from = cal.QuietUntil(time.Unix(at, 0)).Unix()
		if from == at {
			return at
		}
	}
	return never
}

// maxCountedInOwnZone bounds the work after a long downtime, since these times
// are counted one by one.
const maxCountedInOwnZone = 10_000

// countInAnyZone is count for crons that may have zones of their own.
func (cal Calendar) countInAnyZone(from, end int64, crons []*Cron) int {
	plain := slices.DeleteFunc(slices.Clone(crons), (*Cron).hasZone)
	zoned := slices.DeleteFunc(slices.Clone(crons), func(c *Cron) bool { return !c.hasZone() })
	n := cal.count(from, end, plain)
	for range maxCountedInOwnZone {
		at, due := cal.first(from, end, zoned)
		if due == nil {
			break
		}
		if _, counted := cal.first(at, at+1, plain); counted == nil {
			n++
		}
		from = at + 1
	}
	return n
}
