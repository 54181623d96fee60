package scheduler

import (
	"cmp"
	"time"

	"github.com/google/btree"
)

// timetable holds when to look at each skill next. Looking too early is
// harmless, so a revoked skill's entry is simply left to run out.
type timetable struct {
	byTime *btree.BTreeG[entry]
	byName map[string]entry
}

type entry struct {
	at   time.Time
	name string
}

func newTimetable() timetable {
	return timetable{
		byTime: btree.NewG(32, func(a, b entry) bool { return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.name, b.name)) < 0 }),
		byName: map[string]entry{},
	}
}

func (t timetable) set(name string, at time.Time) {
	t.byTime.Delete(t.byName[name])
	// Round drops the monotonic reading, which stands still in a laptop's sleep.
	t.byName[name] = entry{at.Round(0), name}
	t.byTime.ReplaceOrInsert(t.byName[name])
}

func (t timetable) next() (time.Time, bool) {
	first, ok := t.byTime.Min()
	return first.at, ok
}

func (t timetable) takeDue(now time.Time) (names []string) {
	for at, ok := t.next(); ok && !at.After(now); at, ok = t.next() {
		first, _ := t.byTime.DeleteMin()
		delete(t.byName, first.name)
		names = append(names, first.name)
	}
	return names
}
