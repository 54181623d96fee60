package lifecycle_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// job is a log with one scheduled skill, of that name.
type job struct{ *memoryLog }

func newJob(cron string) job {
	j := job{newMemoryLog()}
	if err := j.activate(draftOf("job", "v1", skill.Internal, cron)); err != nil {
		panic(err)
	}
	return j
}

// pass lets time go by under a scheduler.
func (j job) pass(total, step time.Duration) {
	for end := j.now.Add(total); j.now.Before(end); {
		j.now = j.now.Add(step)
		_, _ = j.on("job")(j.Fire("job", j.now))
		_, _ = j.on("job")(j.Expire("job", j.now))
	}
}

func (j job) runs() []api.Run {
	runs, _ := j.Runs(theOwner, "job")
	return runs
}

func (j job) claim(by lifecycle.Principal, id, runner string) (events.Data, error) {
	return j.on("job")(j.Claim(by, "job", id, api.Claim{Runner: runner, Seconds: 600}, j.now))
}

func (j job) decide(verb api.Verb) {
	d := j.Skill("job").Newest.Decide(verb)
	d.Reason, d.Rollback = "why not", verb == api.Approve
	_, _ = j.on("job")(j.Decide(theOwner, "job", d))
}

func (j job) ended(outcome events.Outcome) (n int) {
	for _, r := range j.records {
		if finished, ok := r.Data.(*events.RunFinished); ok && finished.Outcome == outcome {
			n++
		}
	}
	return n
}

func TestOneRunnerOfTheSkillsAgentClaimsARun(t *testing.T) {
	j := newJob("* * * * *")
	_, _ = j.on("job")(j.Share(theOwner, "job", true))
	j.pass(time.Minute, time.Minute)
	id := j.runs()[0].ID
	other, lowered := j.issue("other", api.Agent, skill.Confidential, "owner"), highAgent
	lowered.Ceiling = skill.Public
	for _, by := range []lifecycle.Principal{theOwner, auditor, other, lowered} {
		if _, err := j.claim(by, id, "a"); err == nil {
			t.Errorf("%+v claimed the run", by)
		}
	}
	if seen, _ := j.Runs(other, "job"); len(seen) > 0 {
		t.Errorf("another agent sees %v", seen)
	}
	if data, err := j.claim(highAgent, id, "a"); data == nil {
		t.Fatal("the first claim:", err)
	}
	if data, err := j.claim(highAgent, id, "a"); data != nil || err != nil {
		t.Errorf("a repeat gave %v, %v", data, err)
	}
	if _, err := j.claim(highAgent, id, "b"); api.CodeOf(err) != api.Conflict {
		t.Errorf("a second runner got %v", err)
	}
	if _, err := j.Finish(highAgent, "job", id, api.Ending{Runner: "b", Outcome: events.Succeeded}, nil); api.CodeOf(err) != api.Conflict {
		t.Errorf("a second runner's report got %v", err)
	}
	j.pass(time.Minute, time.Minute)
	if _, err := j.claim(highAgent, j.runs()[0].ID, "b"); api.CodeOf(err) != api.Conflict {
		t.Errorf("an overlapping run got %v", err)
	}
	j.pass(10*time.Minute, time.Minute)
	if _, err := j.claim(highAgent, id, "a"); err == nil || j.ended(events.Interrupted) != 1 {
		t.Errorf("an overdue claim was closed %d times, and claiming it again gave %v", j.ended(events.Interrupted), err)
	}
}

func TestNoTriggerOutlivesARevocation(t *testing.T) {
	j := newJob("* * * * *")
	j.pass(time.Minute, time.Minute)
	for _, verb := range []api.Verb{api.Revoke, api.Approve} {
		j.decide(verb)
		if data, _ := j.claim(highAgent, j.runs()[0].ID, "a"); data != nil || j.runs()[0].Status != api.RunSkipped {
			t.Errorf("after %s the run is %s", verb, j.runs()[0].Status)
		}
	}
	j.pass(time.Minute, time.Minute)
	if data, err := j.claim(highAgent, j.runs()[0].ID, "a"); data == nil {
		t.Error("a new trigger after the rollback:", err)
	}
}

func TestAWeekWithoutARunner(t *testing.T) {
	for _, cron := range []string{"* * * * *", "30 21 * * *"} {
		j := newJob(cron)
		j.pass(6*24*time.Hour+11*time.Hour, time.Minute)
		if told := j.ended(events.Unclaimed); told != 7 {
			t.Errorf("%s: the owner was told %d times in 7 days", cron, told)
		}
		if troubled, _ := j.TroubledRuns(theOwner); len(troubled) != 1 || troubled[0].Status != api.RunUnclaimed {
			t.Errorf("%s: the troubled runs are %v", cron, troubled)
		}
		if kept := j.Position() - j.TrimBefore("job"); kept > 2000 {
			t.Errorf("%s: %d events cannot be trimmed", cron, kept)
		}
		if _, offered := j.Offer(highAgent, "job", j.now); offered {
			t.Errorf("%s: a run is offered at %v, in quiet hours", cron, j.now)
		}
		j.now = j.now.Add(8 * time.Hour)
		ran := 0
		for _, run := range j.runs() {
			if data, _ := j.claim(highAgent, run.ID, "a"); data != nil {
				ran++
				_, _ = j.on("job")(j.Finish(highAgent, "job", run.ID, api.Ending{Runner: "a", Outcome: events.Succeeded}, nil))
			}
		}
		if troubled, _ := j.TroubledRuns(theOwner); ran != 1 || len(troubled) != 0 {
			t.Errorf("%s: the runner made %d runs, and left %v", cron, ran, troubled)
		}
	}
}

func TestARunnerThatReturnsCatchesUpOnlyWithinTheWindow(t *testing.T) {
	for away, wantRun := range map[time.Duration]bool{time.Hour: true, 3 * time.Hour: false, 72 * time.Hour: false} {
		j := newJob("0 13 1 * *")
		j.add(events.Server, &events.ScheduleConfigured{Timezone: "UTC", CatchUpSeconds: 2 * 3600})
		j.now, _ = j.NextWake("job", j.now)
		j.pass(away, time.Minute)
		_, offered := j.Offer(highAgent, "job", j.now)
		if data, err := j.claim(highAgent, j.runs()[0].ID, "a"); offered != wantRun || (data != nil) != wantRun {
			t.Errorf("after %v: offered %t, and the claim gave %v, %v", away, offered, data, err)
		}
	}
}

func TestAShortWindowDropsNoTriggerThatWaitedForTheRunBeforeIt(t *testing.T) {
	j := newJob("* * * * *")
	j.add(events.Server, &events.ScheduleConfigured{Timezone: "UTC"})
	j.pass(time.Minute, time.Minute)
	first := j.runs()[0].ID
	_, _ = j.claim(highAgent, first, "a")
	j.pass(time.Minute, time.Minute)
	j.now = j.now.Add(8 * time.Minute)
	_, _ = j.on("job")(j.Finish(highAgent, "job", first, api.Ending{Runner: "a", Outcome: events.Succeeded}, nil))
	if data, err := j.claim(highAgent, j.runs()[0].ID, "a"); data == nil {
		t.Error("the trigger that waited:", err)
	}
}

func TestARepeatedRequestFiresOnce(t *testing.T) {
	j := newJob("* * * * *")
	j.now = j.now.Add(11 * time.Hour)
	for _, request := range []string{"one", "one", "two", "one"} {
		if _, err := j.on("job")(j.Trigger(theOwner, "job", request, j.now)); err != nil {
			t.Fatal(err)
		}
	}
	if _, offered := j.Offer(highAgent, "job", j.now); len(j.runs()) != 2 || !offered {
		t.Errorf("two requests in quiet hours gave %v, offered: %v", j.runs(), offered)
	}
}

func TestTrimmingChangesNoAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		j, trimmedBefore := newJob("* * * * *"), uint64(0)
		for i, step := range rapid.SliceOfN(rapid.IntRange(0, 11), 20, 80).Draw(t, "steps") {
			switch offer, _ := j.Offer(highAgent, "job", j.now); step {
			case 0, 1, 2:
				j.pass(time.Duration(1+3*step)*time.Minute, time.Minute)
			case 3:
				j.pass(9*time.Hour, time.Hour)
			case 4, 5:
				for n := range 1 + (step-4)*21 {
					_, _ = j.on("job")(j.Trigger(theOwner, "job", fmt.Sprint(i, "-", n), j.now))
				}
			case 6, 7:
				_, _ = j.claim(highAgent, offer.ID, "a")
			case 8, 9:
				for _, run := range j.runs() {
					_, _ = j.on("job")(j.Finish(highAgent, "job", run.ID, api.Ending{Runner: "a", Outcome: events.Failed}, &events.Archive{ID: run.ID}))
				}
			case 10:
				j.decide(api.Revoke)
				j.decide(api.Approve)
			case 11:
				_ = j.activate(draftOf("job", fmt.Sprint(i), skill.Internal, "*/2 * * * *"))
			}
			trimmedBefore = max(trimmedBefore, j.TrimBefore("job"))
		}
		// A trim that is under way, or was cut short, has removed only some of its events.
		rebuilt, trimmed, isUnderWay := lifecycle.NewState(), lifecycle.Spans{}, rapid.Bool().Draw(t, "under way")
		for _, r := range j.records {
			isOld := events.Trimmable(r.Data) && r.Position < trimmedBefore
			if isOld {
				trimmed.Add(events.Span{First: r.Position, Last: r.Position})
			}
			if !isOld || isUnderWay && rapid.Bool().Draw(t, "still there") {
				rebuilt.Apply(r)
			}
		}
		j.add(events.Server, &events.LogTrimmed{Positions: trimmed})
		rebuilt.Apply(j.records[len(j.records)-1])
		if got, want := runAnswers(rebuilt, j.now), runAnswers(j.State, j.now); !reflect.DeepEqual(got, want) {
			t.Fatalf("after trimming %d events:\n%v\nwant\n%v", trimmed.Count(), got, want)
		}
	})
}

func runAnswers(s *lifecycle.State, now time.Time) []string {
	return []string{
		fmt.Sprintln(s.Runs(theOwner, "job")), fmt.Sprintln(s.TroubledRuns(theOwner)), fmt.Sprintln(s.Offer(highAgent, "job", now)),
		fmt.Sprintln(s.NextExpiry("job", now)), fmt.Sprintln(s.NextWake("job", now)), fmt.Sprintln(s.Archives()),
		fmt.Sprintln(s.TrimBefore("job"), s.Head("job"), s.Skill("job").Damage),
	}
}

func BenchmarkTroubledRuns(b *testing.B) {
	l := newMemoryLog()
	for i := range 100_000 {
		name := fmt.Sprint("skill-", i)
		if err := l.activate(draftOf(name, "v1", skill.Public)); err != nil {
			b.Fatal(err)
		}
		if i%10 == 0 {
			_, _ = l.on(name)(l.Trigger(theOwner, name, "now", l.now))
		}
		if i%1000 == 0 {
			_, _ = l.on(name)(l.Expire(name, l.now.Add(time.Hour)))
		}
	}
	for b.Loop() {
		if troubled, _ := l.TroubledRuns(theOwner); len(troubled) != 100 {
			b.Fatal(len(troubled))
		}
	}
}
