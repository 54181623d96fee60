package pages

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

func timetable(name string, crons ...string) lifecycle.Timetable {
	t := lifecycle.Timetable{Skill: name}
	for _, cron := range crons {
		t.Crons = append(t.Crons, testenv.Fixture(schedule.Parse(cron)))
	}
	return t
}

func TestTheScheduleFollowsTheWallClock(t *testing.T) {
	// In each, the clocks change the day after.
	for _, c := range []struct{ zone, today, cron, want string }{
		{"Europe/Stockholm", "2026-03-28", "25 7 * * *", "Sun 29 07:25 CEST"},
		{"Europe/Stockholm", "2026-03-28", "30 2 * * *", "Sun 29 03:00 CEST"},
		{"Europe/Stockholm", "2026-10-24", "30 2 * * *", "Sun 25 02:30 CEST"},
		{"Europe/Stockholm", "2026-10-24", "59 23 * * *", "Sun 25 23:59 CET"},
		{"America/Santiago", "2026-09-05", "30 23 * * *", "Sun 06 23:30 -03"},
		{"America/Santiago", "2026-09-05", "0 0 * * *", "Sun 06 01:00 -03"},
		{"America/Havana", "2026-10-31", "15 0 * * *", "Sun 01 00:15 CDT"},
		{"Asia/Beirut", "2026-03-28", "30 23 * * *", "Sun 29 23:30 EEST"},
		{"Australia/Lord_Howe", "2026-10-03", "5 9 * * *", "Sun 04 09:05 +11"},
	} {
		page := schedulePage{Calendar: testenv.Must(schedule.NewCalendar(c.zone, ""))(t)}
		now := testenv.Must(time.ParseInLocation("2006-01-02 15", c.today+" 12", page.Calendar.Zone))(t)
		page.fill([]lifecycle.Timetable{timetable("job", c.cron)}, now)
		for i, day := range page.Days[1:] {
			if len(day.First) != 1 || len(day.Marks()) != 1 || day.ClocksChange() != (i == 0) {
				t.Fatalf("%v: %s has %v and marks %v; the clocks change: %v", c, day.Date(), day.First, day.Marks(), day.ClocksChange())
			}
		}
		if got := page.Days[1].First[0].At.Format("Mon 02 15:04 MST"); got != c.want {
			t.Errorf("%v: got %s", c, got)
		}
	}
}

func TestTheScheduleListsEverySkillAtItsOwnMinute(t *testing.T) {
	calendar := testenv.Must(schedule.NewCalendar("Asia/Kathmandu", "21:00-06:00"))(t)
	list := func(show, search string) (page schedulePage, rows string) {
		page = schedulePage{Calendar: calendar, Show: show, Search: search}
		page.fill([]lifecycle.Timetable{
			timetable("night", "0 3 * * *"), timetable("late", "25 7 * * *"), timetable("early", "0 7 * * *", "0 23 * * *"),
			timetable("leap", "0 9 29 2 *"), timetable("hourly", "10 * * * *"),
		}, time.Date(2026, 12, 31, 20, 30, 0, 0, calendar.Zone))
		page.addLaterTimes()
		for _, row := range page.Rows {
			rows += fmt.Sprint(row.Skill, row.At.Format(" 2006-01-02 15:04 "), row.Silenced, len(row.Later), "; ")
		}
		return page, strings.TrimSuffix(rows, "; ")
	}
	const (
		early = "early 2027-01-01 07:00 [false true] 0"
		late  = "late 2027-01-01 07:25 [false] 0"
		night = "night 0001-01-01 00:00 [true] 0"
	)
	for _, c := range []struct{ show, search, want string }{
		{"", "", "hourly 2027-01-01 06:10 [false] 0; " + early + "; " + late + "; leap 2028-02-29 09:00 [false] 0; " + night},
		{"2027-01-01", "", "hourly 2027-01-01 06:10 [false] 5; " + early + "; " + late},
		{"2026-12-31", "", ""},
		{"silenced", "", early + "; " + night},
		{"1999-01-01", "LATE", late},
	} {
		if _, got := list(c.show, c.search); got != c.want {
			t.Errorf("show %q and search %q list %s", c.show, c.search, got)
		}
	}
	if page, _ := list("", ""); !slices.Equal(page.Quiet, []span{{0, 25}, {87.5, 12.5}}) || page.Silenced != 2 {
		t.Errorf("quiet hours are %v, and silence %d skills", page.Quiet, page.Silenced)
	}
}

func BenchmarkScheduleOfDistinctTriggers(b *testing.B) {
	var all []lifecycle.Timetable
	for i := range 10_000 {
		all = append(all, timetable(fmt.Sprint("job-", i), fmt.Sprintf("%d %d * * 0-%d", i%60, i/60%24, i/1440)))
	}
	calendar := testenv.Must(schedule.NewCalendar("Europe/Stockholm", "22:00-06:00"))(b)
	for b.Loop() {
		(&schedulePage{Calendar: calendar}).fill(all, time.Now())
	}
}
