package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

const (
	day  = 24 * time.Hour
	runs = 30
)

var (
	start  = time.Now().Add(time.Hour).Truncate(time.Hour)
	skills = []string{"first", "second"}
)

type fixture struct {
	t        *testing.T
	bus      *bus.Bus
	log      *store.Log
	archives *store.Archives
}

// open is a process that starts on b.
func open(t *testing.T, b *bus.Bus) fixture {
	s := fixture{t, b, testenv.Must(store.OpenLog(t.Context(), b))(t), testenv.Must(store.OpenArchives(t.Context(), b))(t)}
	t.Cleanup(s.log.Close)
	return s
}

func (s fixture) add(about string, data events.Data) {
	testenv.Must(s.log.Append(s.t.Context(), about, func(*lifecycle.State) (events.Data, error) { return data, nil }))(s.t)
}

func (s fixture) put(data []byte) events.Archive {
	return testenv.Must(s.archives.Put(s.t.Context(), data))(s.t)
}

func (s fixture) has(archive events.Archive) bool {
	_, err := s.archives.Get(s.t.Context(), archive)
	if err != nil && !errors.Is(err, store.ErrDamaged) {
		s.t.Fatal(err)
	}
	return err == nil
}

func (s fixture) stream() jetstream.Stream {
	return testenv.Must(s.bus.JetStream.Stream(s.t.Context(), events.Stream))(s.t)
}

func (s fixture) size() uint64 { return s.stream().CachedInfo().State.Msgs }

func (s fixture) round(after time.Duration) {
	if err := store.Upkeep(s.t.Context(), s.log, s.archives, time.Now().Add(after)); err != nil {
		s.t.Error(err)
	}
}

// busy has two hourly skills, each with more runs than the state remembers.
func busy(t *testing.T) (s fixture, outputs []events.Archive) {
	t.Parallel()
	s = open(t, testenv.Embed(t))
	s.add(events.Server, &events.ScheduleConfigured{Timezone: "UTC", CatchUpSeconds: 3600})
	s.add(events.Server, &events.TokenCreated{Token: lifecycle.BuiltInOwner, Role: "owner"})
	digests := map[string]string{}
	for _, name := range skills {
		bundle := testenv.Skill(name, "", "Run.")
		digests[name] = bundle.Digest()
		manifest := events.Manifest{Ceiling: "PUBLIC", Triggers: []events.Trigger{{Cron: "0 * * * *"}}}
		s.add(name, &events.SkillCreated{Digest: digests[name], Agent: "agent", Manifest: manifest, Archive: s.put(bundle.Pack())})
		s.add(name, &events.SkillApproved{Decision: events.Decision{ID: name, Digest: digests[name]}})
	}
	for i := range runs {
		for _, name := range skills {
			s.add(name, &events.TriggerFired{Digest: digests[name], Agent: "agent", Cron: "0 * * * *", ScheduledFor: start.Add(time.Duration(i) * time.Hour)})
			run, output := s.answers()[name].Runs[0].ID, s.put(fmt.Append(nil, "run ", i))
			s.add(name, &events.RunStarted{Run: run, Runner: "runner"})
			s.add(name, &events.RunFinished{Run: run, Outcome: events.Succeeded, Output: &output})
			outputs = append(outputs, output)
		}
		if i == 3 {
			s.add("first", &events.SkillShared{})
		}
	}
	return s, outputs
}

type answer struct {
	Detail api.Detail
	Runs   []api.Run
	Wake   time.Time
	Held   bool
}

func (s fixture) answers() map[string]answer {
	return testenv.Must(store.Read(s.t.Context(), s.log, func(state *lifecycle.State) (map[string]answer, error) {
		all := map[string]answer{}
		for _, name := range skills {
			a := answer{Runs: testenv.Must(state.Runs(owner(state), name))(s.t), Held: state.Held() != nil}
			a.Detail, _, _ = state.Show(owner(state), name, "", start)
			a.Detail.History = review.History(state.History(owner(state), name))
			a.Wake, _ = state.NextWake(name, start)
			all[name] = a
		}
		return all, nil
	}))(s.t)
}

func (s fixture) wantWhole(want map[string]answer) {
	s.t.Helper()
	if diff := cmp.Diff(want, open(s.t, s.bus).answers()); diff != "" {
		s.t.Fatalf("a rebuilt state differs:\n%s", diff)
	}
	if faults := testenv.Must(store.Verify(s.t.Context(), s.log, s.archives))(s.t).Faults; len(faults) > 0 {
		s.t.Fatal(faults)
	}
}

func TestTrimKeepsThirtyDaysAndEveryAnswer(t *testing.T) {
	s, _ := busy(t)
	want, size := s.answers(), s.size()
	if s.round(29 * day); s.size() != size {
		t.Fatal("events younger than 30 days were trimmed")
	}
	// Ten runs of each skill go, and one notice comes. The next round is idle.
	for range 2 {
		if s.round(31 * day); s.size() != size-2*10*3+1 {
			t.Fatalf("%d of %d messages are left", s.size(), size)
		}
		s.wantWhole(want)
	}

	// The trim excuses its own gaps and no other.
	if err := s.stream().DeleteMsg(t.Context(), s.stream().CachedInfo().State.LastSeq-1); err != nil {
		t.Fatal(err)
	}
	if !open(t, s.bus).answers()["first"].Held {
		t.Fatal("a loss beside a trim does not hold the gate")
	}
}

func TestTrimsSideBySideHoldNothing(t *testing.T) {
	s, _ := busy(t)
	want := s.answers()
	var trims sync.WaitGroup
	for _, process := range []fixture{s, open(t, s.bus), open(t, s.bus)} {
		trims.Go(func() { process.round(31 * day) })
	}
	s.wantWhole(want)
	trims.Wait()
	s.wantWhole(want)
}

func TestTrimThatWasCutShortIsFinishedLater(t *testing.T) {
	for _, purged := range []string{"TriggerFired", "RunStarted", "RunFinished"} {
		t.Run(purged, func(t *testing.T) {
			s, _ := busy(t)
			want, size := s.answers(), s.size()
			// The first run is at 7 to 9, and only one of its subjects was purged.
			s.add(events.Server, &events.LogTrimmed{Positions: []events.Span{{First: 7, Last: 9}}})
			err := s.stream().Purge(t.Context(), jetstream.WithPurgeSubject(events.Subject("first", purged)), jetstream.WithPurgeSequence(10))
			if err != nil || s.size() != size {
				t.Fatalf("the purge gave %v, and left %d of %d messages", err, s.size(), size)
			}
			s.wantWhole(want)
			if s.round(31 * day); s.size() != size-2*10*3+2 {
				t.Fatalf("%d of %d messages are left", s.size(), size)
			}
			s.wantWhole(want)
		})
	}
}

func TestTrimmedLogIsRestoredWithItsRecentPositions(t *testing.T) {
	s, _ := busy(t)
	s.round(31 * day)
	var file bytes.Buffer
	if err := store.WriteBackup(t.Context(), &file, s.log, s.archives); err != nil {
		t.Fatal(err)
	}
	b, contents := testenv.Embed(t), testenv.Must(store.CheckBackup(bytes.NewReader(file.Bytes())))(t)
	if err := store.Restore(t.Context(), b, &file, contents); err != nil {
		t.Fatal(err)
	}
	restored := open(t, b)
	testenv.Must(restored.log.Append(t.Context(), events.Server, func(state *lifecycle.State) (events.Data, error) { return state.Resume(owner(state)) }))(t)
	restored.wantWhole(s.answers())
	recent := contents.Position - 100
	if was, is := testenv.Must(s.log.Event(t.Context(), recent))(t), testenv.Must(restored.log.Event(t.Context(), recent))(t); was.ID != is.ID {
		t.Fatalf("position %d held %s, and now holds %s", recent, was.ID, is.ID)
	}
}

func TestSweepTakesOnlyOldArchivesThatNothingNames(t *testing.T) {
	s, outputs := busy(t)
	stray, forgotten, recent := s.put(make([]byte, 600<<10)), outputs[0], outputs[len(outputs)-1]
	if s.round(23 * time.Hour); !s.has(stray) || !s.has(forgotten) {
		t.Fatal("an archive was swept before its event had time to follow")
	}
	if s.round(25 * time.Hour); s.has(stray) || s.has(forgotten) || !s.has(recent) {
		t.Fatalf("kept: stray %v, forgotten %v, recent %v", s.has(stray), s.has(forgotten), s.has(recent))
	}
	if left := testenv.Must(s.bus.JetStream.Stream(t.Context(), store.ArchivesStream))(t).CachedInfo().State.Msgs; left != 2*(1+20) {
		t.Fatalf("%d chunks are left", left)
	}
	s.wantWhole(s.answers())
}

func TestHeldStoreIsLeftAlone(t *testing.T) {
	s, outputs := busy(t)
	s.add(events.Server, &events.LogRestored{First: 1})
	size := s.size()
	if err := store.Upkeep(t.Context(), s.log, s.archives, time.Now().Add(31*day)); err == nil || s.size() != size || !s.has(outputs[0]) {
		t.Fatalf("the round gave %v, and left %d of %d messages", err, s.size(), size)
	}
}

func TestRunningProcessNamesAndOutlivesALostHead(t *testing.T) {
	s, _ := busy(t)
	s.add("first", &events.SkillUnshared{})
	if err := s.stream().DeleteMsg(t.Context(), s.stream().CachedInfo().State.LastSeq); err != nil {
		t.Fatal(err)
	}
	if faults := testenv.Must(store.Verify(t.Context(), s.log, s.archives))(t).Faults; len(faults) != 2 || faults[1].Skill != "first" {
		t.Fatal(faults)
	}
	s.add("first", &events.SkillAssigned{Agent: "other"})
	if got := open(t, s.bus).answers(); got["first"].Detail.Damage == "" || got["second"].Detail.Damage != "" || got["second"].Held {
		t.Fatalf("a new process reads %+v", got)
	}
}

func owner(state *lifecycle.State) lifecycle.Principal {
	return testenv.Fixture(state.Named(lifecycle.BuiltInOwner))
}
