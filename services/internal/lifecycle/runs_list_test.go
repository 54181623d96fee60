package lifecycle_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

func triggerMany(tb testing.TB, skills, rounds int) *memoryLog {
	l := newMemoryLog()
	for n := range skills * rounds {
		name := fmt.Sprint("skill-", n%skills)
		if n < skills {
			if err := l.activate(draftOf(name, "v1", skill.Public)); err != nil {
				tb.Fatal(err)
			}
		}
		if _, err := l.on(name)(l.Trigger(theOwner, name, fmt.Sprint(n), l.now)); err != nil {
			tb.Fatal(err)
		}
	}
	return l
}

func TestFeedPagesThroughEveryRunOnce(t *testing.T) {
	l, left := triggerMany(t, 1000, 2), 2000
	for q := (lifecycle.FeedQuery{}); left > 0; {
		feed, err := l.Feed(theOwner, q)
		if err != nil || len(feed.Runs) != 50 || (feed.Next == 0) != (left == 50) {
			t.Fatalf("with %d left, a page has %d runs and next %d: %v", left, len(feed.Runs), feed.Next, err)
		}
		for _, run := range feed.Runs {
			if left--; run.Skill != fmt.Sprint("skill-", left%1000) {
				t.Fatalf("run %d is of %s", left, run.Skill)
			}
		}
		q.Before = feed.Next
	}
	if feed, _ := l.Feed(l.issue("other", api.Agent, skill.Public, "owner"), lifecycle.FeedQuery{}); len(feed.Runs) > 0 {
		t.Errorf("another agent sees %v", feed.Runs)
	}
}

func BenchmarkFeed(b *testing.B) {
	l := triggerMany(b, 1000, 20)
	for b.Loop() {
		if feed, _ := l.Feed(theOwner, lifecycle.FeedQuery{}); len(feed.Runs) != 50 {
			b.Fatal(len(feed.Runs))
		}
	}
}

func TestSkippedTimesShareOneEntry(t *testing.T) {
	j := newJob("* * * * *")
	j.pass(4*time.Minute, time.Minute)
	runs := j.runs()
	if len(runs) != 2 || runs[0].Skipped != 0 || runs[1].Status != api.RunSkipped || runs[1].Skipped != 2 {
		t.Errorf("four triggers with no runner left %+v", runs)
	}
}

func TestAMissedTimeShowsBeforeTheNextTrigger(t *testing.T) {
	j := newJob("30 12 * * *")
	if run, ok := j.Missed(theOwner, "job", j.now); ok {
		t.Errorf("before any due time: %+v", run)
	}
	j.now = j.now.Add(2*24*time.Hour + 23*time.Hour)
	if run, ok := j.Missed(theOwner, "job", j.now); !ok || run.Missed != 2 {
		t.Errorf("after three days away: %+v", run)
	}
	j.pass(2*time.Hour, time.Minute)
	if _, ok := j.Missed(theOwner, "job", j.now); ok || j.runs()[0].Missed != 3 {
		t.Errorf("after the next trigger: %v, %+v", ok, j.runs())
	}
}
