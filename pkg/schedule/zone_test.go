package schedule_test

import (
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/schedule"
)

func parseIn(t *testing.T, expr, zone string) *schedule.Cron {
	t.Helper()
	c, err := schedule.ParseIn(expr, zone)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestATriggerFollowsItsOwnZone(t *testing.T) {
	for name, c := range map[string]struct {
		cron, zone, quiet, from string
		want                    []string
	}{
		"a time that its clocks skip": {"30 2 * * *", "America/New_York", "", "2027-03-13T00:00:00Z",
			[]string{"2027-03-13T07:30:00Z", "2027-03-14T07:00:00Z", "2027-03-15T06:30:00Z"}},
		"a time that its clocks repeat": {"30 1 * * *", "America/New_York", "", "2027-11-07T00:00:00Z",
			[]string{"2027-11-07T05:30:00Z", "2027-11-08T06:30:00Z"}},
		"the server's clocks change": {"0 7 * * *", "Asia/Tokyo", "", "2027-03-27T00:00:00Z",
			[]string{"2027-03-27T22:00:00Z", "2027-03-28T22:00:00Z"}},
		"quiet there, but not at the server": {"0 23 * * *", "Asia/Tokyo", "22:00-07:00", "2027-01-04T00:00:00Z",
			[]string{"2027-01-04T14:00:00Z"}},
		"quiet at the server until its summer": {"30 14 * * *", "Asia/Tokyo", "22:00-07:00", "2027-01-04T00:00:00Z",
			[]string{"2027-03-28T05:30:00Z"}},
	} {
		cal, cron, from := calendar(t, "Europe/Stockholm", c.quiet), parseIn(t, c.cron, c.zone), at(c.from)
		for _, want := range c.want {
			due, _ := cal.Next(from, cron)
			if from = due.At; !from.Equal(at(want)) {
				t.Errorf("%s: got %s, want %s", name, from, want)
			}
		}
	}
	cal := calendar(t, "Europe/Stockholm", "22:00-07:00")
	if due, ok := cal.Next(at("2027-01-04T00:00:00Z"), parseIn(t, "0 9 * * *", "Asia/Tokyo")); ok {
		t.Errorf("due at %s, in the server's quiet hours", due.At)
	}
}

func TestLatestCountsAcrossZones(t *testing.T) {
	cal := calendar(t, "Europe/Stockholm", "22:00-07:00")
	// The first two coincide, except while only New York has summer time.
	crons := []*schedule.Cron{parseIn(t, "0 13 * * *", ""), parseIn(t, "0 7 * * *", "America/New_York"), parseIn(t, "0 */5 * * *", "Asia/Kathmandu")}
	after, now := at("2027-03-10T00:00:00Z"), at("2027-04-02T00:00:00Z")
	var times []time.Time
	for due, _ := cal.Next(after, crons...); !due.At.After(now); due, _ = cal.Next(due.At, crons...) {
		times = append(times, due.At)
	}
	if got, _ := cal.Latest(after, now, crons...); !got.At.Equal(times[len(times)-1]) || got.Missed != len(times)-1 {
		t.Errorf("got %+v, want %s after %d", got, times[len(times)-1], len(times)-1)
	}
}

func TestParseInRefusesZonesThatMachinesDisagreeOn(t *testing.T) {
	for _, zone := range []string{"Local", "localtime", "posix/CET", "Europe//Stockholm", "PST", "+01:00"} {
		if _, err := schedule.ParseIn("@daily", zone); err == nil {
			t.Errorf("%q was accepted", zone)
		}
	}
}
