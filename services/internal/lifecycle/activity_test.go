package lifecycle_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// The index must find what reading every event would, across its blocks, the gaps
// that trimming leaves, and clocks that disagree.
func TestTheActivityIndexFindsWhatAScanWould(t *testing.T) {
	l, random := newMemoryLog(), rand.New(rand.NewPCG(1, 2))
	people, skills := []string{"ada", "bob", "cy"}, []string{"notes", "web/notes", "deploy"}
	start, position := l.now.Add(time.Hour), l.Position()
	var all []events.Event
	for i := range 1000 {
		position += []uint64{1, 1, 1, 1, 1, 1, 1, 30_000}[random.IntN(8)]
		at := start.Add(time.Duration(i+random.IntN(50)) * time.Minute)
		e := events.New("id", skills[random.IntN(3)], 1, at, &events.SkillShared{By: people[random.IntN(3)]})
		e.Position = position
		l.Apply(lifecycle.Record{Event: e})
		all = append(all, e)
	}
	for range 200 {
		f := lifecycle.ActivityFilter{By: people[random.IntN(3)], Skill: append(skills, "")[random.IntN(4)]}
		f.From = start.Add(time.Duration(random.IntN(500)) * time.Minute)
		f.Until = f.From.Add(time.Duration(random.IntN(500)) * time.Minute)
		before := all[random.IntN(len(all))].Position
		candidates, err := l.Activity(theOwner, f, before, math.MaxInt)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range all {
			by := events.ActorOf(e.Data)
			possible := by == f.By && e.Position < before
			if found := slices.Contains(candidates, lifecycle.ActivityCandidate{Position: e.Position, By: by}); found && !possible || !found && possible && f.Matches(e) {
				t.Fatalf("%+v before %d: found is %v for %+v", f, before, found, e)
			}
		}
	}
}

func TestSigningOutIsTheActOfWhoeverSignedIn(t *testing.T) {
	l := newMemoryLog()
	l.add(events.Server, &events.SessionStarted{Token: "owner", Expires: l.now.Add(time.Hour)})
	l.add(events.Server, &events.SessionEnded{Session: l.records[len(l.records)-1].ID})
	if found, err := l.Activity(theOwner, lifecycle.ActivityFilter{By: "owner"}, math.MaxUint64, 10); len(found) != 2 {
		t.Errorf("found %v, %v", found, err)
	}
}
