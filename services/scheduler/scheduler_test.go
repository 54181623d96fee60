package scheduler_test

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/scheduler"
)

// fixture is a real NATS server and log on synctest's clock, which starts at
// midnight UTC. The server opens no port, since a socket would stop that clock.
type fixture struct {
	t            *testing.T
	bus          *bus.Bus
	log          *store.Log
	owner, agent string // credentials

	mu   sync.Mutex
	seen []string
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func run(t *testing.T, quietHours string, test func(*fixture)) {
	// NATS pools its timers, and those of one bubble must not reach the next.
	runtime.GC()
	runtime.GC()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{t: t, bus: &bus.Bus{}}
		srv, err := server.NewServer(&server.Options{DontListen: true, NoSigs: true, JetStream: true, StoreDir: t.TempDir()})
		f.check(err)
		srv.Start()
		t.Cleanup(func() {
			f.bus.Conn.Close()
			srv.Shutdown()
			time.Sleep(time.Minute) // A bubble must outlive its goroutines.
		})
		f.bus.Conn, err = nats.Connect("", nats.InProcessServer(srv))
		f.check(err)
		f.bus.JetStream, err = jetstream.New(f.bus.Conn)
		f.check(err)
		f.log = f.openLog()
		f.log.Observe(f.record)
		f.add(events.Server, &events.CeilingConfigured{Ceiling: "PUBLIC"})
		f.add(events.Server, &events.ScheduleConfigured{Timezone: "UTC", QuietHours: quietHours, CatchUpSeconds: 3600})
		f.owner, f.agent = f.issue(lifecycle.BuiltInOwner), f.issue(lifecycle.DefaultAgent)
		test(f)
	})
}

func (f *fixture) openLog() *store.Log {
	log, err := store.OpenLog(f.t.Context(), f.bus)
	f.check(err)
	f.t.Cleanup(log.Close)
	return log
}

func (f *fixture) add(about string, data events.Data) {
	_, err := f.log.Append(f.t.Context(), about, func(*lifecycle.State) (events.Data, error) { return data, nil })
	f.check(err)
}

func (f *fixture) issue(name string) (credential string) {
	_, err := f.log.AppendCredential(f.t.Context(), name, func(s *lifecycle.State) (events.Data, error) { return s.IssueBuiltIn(name, name) })
	f.check(err)
	f.log.View(func(s *lifecycle.State) { credential = s.TokenOf(name).ID })
	return credential
}

func (f *fixture) approve(crons ...string) {
	manifest := events.Manifest{Ceiling: "PUBLIC"}
	for _, cron := range crons {
		manifest.Triggers = append(manifest.Triggers, events.Trigger{Cron: cron})
	}
	f.add("job", &events.SkillCreated{Digest: "v1", Author: "agent", Agent: "agent", Manifest: manifest})
	f.add("job", &events.SkillApproved{Decision: events.Decision{ID: "approval", Digest: "v1"}})
}

// start runs a scheduler with a state of its own, as another process has.
func (f *fixture) start() {
	archives, err := store.OpenArchives(f.t.Context(), f.bus)
	f.check(err)
	r := worker.NewRouter("scheduler", f.bus, f.openLog())
	scheduler.Register(r, archives)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- r.Run(ctx) }()
	f.t.Cleanup(func() {
		cancel()
		f.check(<-stopped)
	})
	<-r.Ready()
}

func (f *fixture) record(e events.Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	at := e.Time.UTC().Format("15:04")
	switch data := e.Data.(type) {
	case *events.TriggerFired:
		f.seen = append(f.seen, fmt.Sprintf("%s fired, missed %d", at, data.Missed))
	case *events.RunFinished:
		f.seen = append(f.seen, at+" "+string(data.Outcome))
	}
}

// after lets time pass, and checks what was appended since the last call.
func (f *fixture) after(d time.Duration, want ...string) {
	f.t.Helper()
	time.Sleep(d)
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.seen, want) {
		f.t.Errorf("got %q, want %q", f.seen, want)
	}
	f.seen = nil
}

func TestTwoSchedulersFireEachTimeOnceUntilARevocation(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.start()
		f.start()
		f.approve("* * * * *")
		f.after(2*time.Minute, "00:01 fired, missed 0", "00:02 fired, missed 0")
		f.add("job", &events.SkillRevoked{Decision: events.Decision{ID: "revocation", Digest: "v1"}})
		f.after(2 * time.Minute)
	})
}

func TestASchedulerThatWasDownFiresOnce(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.approve("* * * * *")
		f.after(3 * time.Minute)
		f.start()
		f.after(time.Second, "00:03 fired, missed 2")
	})
}

func TestNothingFiresInQuietHours(t *testing.T) {
	run(t, "23:00-00:03", func(f *fixture) {
		f.start()
		f.approve("* * * * *")
		f.after(3*time.Minute, "00:03 fired, missed 0")
	})
}

// This needs both of the role's subscriptions: the approval moves the trigger
// clock, and the trigger moves the expiry clock.
func TestATriggerThatNobodyClaimsExpires(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.start()
		f.approve("1 0 * * *")
		f.after(7*time.Minute, "00:01 fired, missed 0", "00:06 unclaimed")
	})
}

func TestARunEndsByItsReportOrItsDeadline(t *testing.T) {
	run(t, "", func(f *fixture) {
		f.start()
		f.approve()
		ctx := f.t.Context()
		claim := func(key string) string {
			fired, err := bus.TriggerCommand.Ask(ctx, f.bus, f.owner, bus.About[string]{Skill: "job", Body: key})
			f.check(err)
			request := bus.About[api.Claim]{Skill: "job", Run: fired.ID, Body: api.Claim{Runner: "first", Seconds: 60}}
			_, err = bus.ClaimCommand.Ask(ctx, f.bus, f.agent, request)
			f.check(err)
			request.Body.Runner = "second"
			if _, err := bus.ClaimCommand.Ask(ctx, f.bus, f.agent, request); api.CodeOf(err) != api.Conflict {
				f.t.Errorf("a second claim got %v", err)
			}
			return fired.ID
		}
		ending := api.Ending{Runner: "first", Outcome: events.Succeeded, Output: []byte("done")}
		finished, err := bus.FinishCommand.Ask(ctx, f.bus, f.agent, bus.About[api.Ending]{Skill: "job", Run: claim("one"), Body: ending})
		if err != nil || finished.OutputSize != 4 {
			f.t.Errorf("the report got %+v, %v", finished, err)
		}
		claim("two")
		f.after(2*time.Minute, "00:00 fired, missed 0", "00:00 succeeded", "00:00 fired, missed 0", "00:01 interrupted")
	})
}
