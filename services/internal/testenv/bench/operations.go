package main

import (
	"fmt"
	"os"
	"slices"
	"time"
)

const (
	// An operation is repeated so many times, or for so long.
	repeats    = 9
	repeatTime = time.Second
	// latencyTarget is how soon a command on one small skill must answer.
	latencyTarget = 50 * time.Millisecond
)

// operation is a row of the table of everything.
type operation struct {
	name string
	// whole marks work that covers every skill, and so may grow with the store.
	whole bool
	// before is not timed.
	before, run func()
}

func (o operation) after(before func()) operation { o.before = before; return o }

func (o operation) with(remark string) operation { o.name += ", " + remark; return o }

func (o operation) onAll() operation { o.whole = true; return o }

func (o operation) time() time.Duration {
	var times []time.Duration
	for began := time.Now(); len(times) == 0 || len(times) < repeats && time.Since(began) < repeatTime; {
		if o.before != nil {
			o.before()
		}
		times = append(times, timed(o.run))
	}
	return median(times)
}

// column is a store to time everything on.
type column struct {
	title string
	// The subject is one of the skills, and the one that operations name.
	skills, subjectVersions int
	subjectIsLarge          bool
}

func (b bench) timeEverything() {
	columns := []column{
		{title: "1 skill", skills: 1},
		{title: "1,000", skills: 1_000},
		{title: "10,000", skills: 10_000},
		{title: "2,000 versions", skills: 1, subjectVersions: 2_000},
		{title: "50 MiB", skills: 1, subjectIsLarge: true},
	}
	columns = slices.DeleteFunc(columns, func(c column) bool { return !b.columns.MatchString(c.title) })
	var operations []operation
	times := make([][]time.Duration, len(columns))
	titles, peaks := []string{"Work"}, []string{fmt.Sprint("The server's peak memory; the target is under ", largeSkillsMemory, " MB")}
	for i, c := range columns {
		func() {
			fmt.Fprintln(os.Stderr, "timing on", c.title)
			r := b.startServer(1)
			defer r.close()
			s := r.newFixture(c)
			defer s.close()
			operations = slices.Concat(s.commands(), s.routes(), s.pages(), s.tools(), s.sources(), s.erasures(), s.wholeStore())
			operations = append(operations, s.doctor())
			operations = slices.DeleteFunc(operations, func(o operation) bool { return !b.rows.MatchString(o.name) })
			for _, o := range operations {
				s.activate()
				took := o.time()
				fmt.Fprintf(os.Stderr, "%10s  %s\n", duration(took), o.name)
				times[i] = append(times[i], took)
			}
			titles, peaks = append(titles, c.title), append(peaks, peakCell(megabytes(r.server.PID(), "VmHWM")))
		}()
	}

	printHeader(titles...)
	for row, o := range operations {
		cells := []string{o.name}
		if o.whole {
			cells[0] += " †"
		}
		for i, c := range columns {
			cell := duration(times[i][row])
			if times[i][row] > latencyTarget && !c.subjectIsLarge && (!o.whole || c.skills == 1 && c.subjectVersions == 0) {
				cell = "**" + cell + "**"
			}
			cells = append(cells, cell)
		}
		printRow(cells...)
	}
	printRow(peaks...)
	fmt.Println("\n† covers every skill. Bold is over 50 ms for one small skill.")
}

func peakCell(used float64) string {
	if used >= largeSkillsMemory {
		return fmt.Sprintf("**%.0f MB**", used)
	}
	return fmt.Sprintf("%.0f MB", used)
}
