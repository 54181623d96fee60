package pages

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/skillbus/skillbus/pkg/schedule"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	schedulePageSize = 100
	// laterTimesShown is how many more of a day's times a row gives after its first.
	laterTimesShown = 5
	showSilenced    = "silenced"
)

type schedulePage struct {
	Calendar schedule.Calendar
	// Show is a day's Date, showSilenced, or "" for every skill. Day is that day.
	Search, Show string
	Day          *day

	Days  [daysShown]day
	Quiet []span
	// Now is how far today has gone, in percent.
	Now float64
	// Scheduled counts every skill with a trigger, and Silenced those found that have one that never fires.
	Scheduled, Silenced int
	Rows                []scheduleRow
	Pager               pager
}

type scheduleRow struct {
	*lifecycle.Timetable
	*plan
	// At is its next time, or its first on the day that is shown. It is zero if there is none.
	At time.Time
	// Later has more of that day's times, and Often says that there are more still.
	Later []time.Time
	Often bool
}

// plan is worked out once for all the skills that have the same triggers.
type plan struct {
	// Silenced says, of each trigger, that quiet hours always silence it.
	Silenced []bool
	next     time.Time
	firstOn  [daysShown]time.Time
}

func (s *site) schedule(v request) error {
	all, err := v.Timetables()
	if err != nil {
		return err
	}
	page := &schedulePage{Calendar: s.gate.Calendar(), Search: strings.TrimSpace(v.param("search")), Show: v.param("show")}
	page.fill(all, time.Now())
	page.Pager = newPager(v, schedulePageSize, len(page.Rows))
	page.Rows = page.Rows[page.Pager.Skip:page.Pager.Last()]
	page.addLaterTimes()
	return s.render(v, http.StatusOK, "schedule", page)
}

func (p *schedulePage) fill(all []lifecycle.Timetable, now time.Time) {
	now = now.In(p.Calendar.Zone)
	p.Days, p.Quiet, p.Now, p.Scheduled = weekFrom(now), quietSpans(p.Calendar.Quiet), placeOf(now), len(all)
	shown := slices.IndexFunc(p.Days[:], func(d day) bool { return d.Date() == p.Show })
	if shown >= 0 {
		p.Day = &p.Days[shown]
	} else if p.Show != showSilenced {
		p.Show = "" // The day may have passed.
	}
	slices.SortFunc(all, func(a, b lifecycle.Timetable) int { return cmp.Compare(a.Skill, b.Skill) })
	plans, search := map[string]*plan{}, strings.ToLower(p.Search)
	for i, t := range all {
		if !strings.Contains(t.Skill, search) {
			continue
		}
		row := scheduleRow{Timetable: &all[i], plan: p.planOf(t.Crons, now, plans)}
		for n, at := range row.firstOn {
			if !at.IsZero() {
				p.Days[n].add(dueSkill{at, t.Skill, t.Digest})
			}
		}
		listed := slices.Contains(row.Silenced, true)
		if listed {
			p.Silenced++
		}
		if row.At = row.next; shown >= 0 {
			row.At, listed = row.firstOn[shown], !row.firstOn[shown].IsZero()
		}
		if listed || p.Show == "" {
			p.Rows = append(p.Rows, row)
		}
	}
	slices.SortFunc(p.Rows, func(a, b scheduleRow) int {
		if a.At.IsZero() != b.At.IsZero() {
			return b.At.Compare(a.At) // What never runs comes last.
		}
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Skill, b.Skill))
	})
}

// planOf also draws a plan that is new.
func (p *schedulePage) planOf(crons []*schedule.Cron, now time.Time, known map[string]*plan) *plan {
	var key string
	for _, cron := range crons {
		key += cron.String() + " " + cron.Zone() + "\n"
	}
	if known[key] != nil {
		return known[key]
	}
	made := &plan{}
	known[key] = made
	var audible []*schedule.Cron
	for _, cron := range crons {
		_, fires := p.Calendar.Next(now, cron)
		made.Silenced = append(made.Silenced, !fires)
		if fires {
			audible = append(audible, cron)
		}
	}
	if due, ok := p.Calendar.Next(now, audible...); ok {
		made.next = due.At.In(p.Calendar.Zone)
	}
	for i := range p.Days {
		made.firstOn[i] = p.Days[i].next(p.Calendar, audible, now)
		p.Days[i].mark(p.Calendar, audible, made.firstOn[i])
	}
	return made
}

func (p *schedulePage) addLaterTimes() {
	if p.Day == nil {
		return
	}
	for i := range p.Rows {
		row := &p.Rows[i]
		at := p.Day.next(p.Calendar, row.Crons, row.At)
		for ; !at.IsZero() && len(row.Later) < laterTimesShown; at = p.Day.next(p.Calendar, row.Crons, at) {
			row.Later = append(row.Later, at)
		}
		row.Often = !at.IsZero()
	}
}

// Link leads to another list of the skills that the search finds.
func (p *schedulePage) Link(show string) string {
	return link("/schedule", "search", p.Search, "show", show) + "#list"
}

// PageLink is the address of another page of this list.
func (p *schedulePage) PageLink(number string) string {
	return link("/schedule", "search", p.Search, "show", p.Show, "page", number) + "#list"
}
