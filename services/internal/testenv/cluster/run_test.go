package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

var (
	faultCount = flag.Int("faults", 0, "inject this many faults into each cluster, the slow kinds too")
	clusters   = flag.Int("clusters", 0, "break this many clusters at once, each with the next seed")
	firstSeed  = flag.Uint64("seed", 1, "choose the faults and the requests")
)

const (
	clients = 6
	// waitTimeout only ends a run that would hang.
	waitTimeout = 90 * time.Second
	// canary is a skill that stays approved, and so must go on firing.
	canary = "pulse"
)

func TestPromisesSurviveFaults(t *testing.T) {
	t.Parallel()
	if *clusters == 0 {
		t.Skip("the fault run is slow; ask for it with -clusters 1")
	}
	if runtime.GOOS == "windows" {
		t.Skip("pausing a process needs Unix signals")
	}
	total := &stats{outages: map[string][]time.Duration{}, counts: map[string]int{}}
	t.Cleanup(func() { t.Log("\n", total) })
	for i := range uint64(*clusters) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			kinds, n := fastFaults(), len(fastFaults())
			if *faultCount > 0 {
				kinds, n = append(kinds, slowFaults()...), *faultCount
			}
			r := start(t, seed)
			stopLoad := r.startLoad()
			defer stopLoad()
			for _, f := range pickFaults(r.rng, kinds, n) {
				total.addOutage(f.name, r.injectFault(f))
			}
			stopLoad()
			total.addHistory(r.verify())
		})
	}
}

// run is one cluster under load.
type run struct {
	t        *testing.T
	rng      *rand.Rand
	cluster  *testenv.Cluster
	gateways []gatewayClient
	load     load
	upstream upstream
	log      []events.Event
}

func start(t *testing.T, seed uint64) *run {
	r := &run{t: t, rng: rand.New(rand.NewPCG(seed, 0)), load: load{began: time.Now()}}
	r.cluster = testenv.StartCluster(t, testenv.ClusterOptions{Config: "scheduler:\n  min_interval: 1s\nsources:\n  poll_interval: 1s\n"})
	t.Cleanup(r.saveArtifacts)
	token := r.cluster.Gateway(t, 0).NewToken("drafter", api.Agent, skill.Public)
	for _, gateway := range r.cluster.Role("gateway") {
		r.gateways = append(r.gateways, gatewayClient{gateway, client.New(gateway.URL, token), client.New(gateway.URL, testenv.OwnerToken)})
	}
	testenv.Eventually(t, "the first approval", func() bool { return r.load.draftAndApprove(t.Context(), r.gateways[0], canary, everySecond) })
	r.follow()
	return r
}

func (r *run) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *run) startLoad() (stop func()) {
	ctx, cancel := context.WithCancel(r.t.Context())
	var all sync.WaitGroup
	for range clients {
		rng := rand.New(rand.NewPCG(r.rng.Uint64(), 0))
		all.Go(func() { r.load.run(ctx, rng, r.gateways) })
	}
	return func() {
		cancel()
		all.Wait()
	}
}

// injectFault injects a fault and undoes it. It returns how long service was out.
func (r *run) injectFault(f fault) (outage time.Duration) {
	r.upstream.commit()
	time.Sleep(time.Duration(r.rng.Int64N(int64(time.Second))))
	r.checkNoCrash()
	undo := f.inject(r)
	injected := time.Now()
	r.t.Log(injected.Format("15:04:05.000"), f.name)
	if !f.brief {
		r.awaitService()
		outage = time.Since(injected)
	}
	time.Sleep(f.lasts - time.Since(injected))
	undo()
	r.must(r.cluster.Start(r.t.Context()))
	if r.awaitService(); f.brief {
		outage = time.Since(injected)
	}
	r.t.Logf("%s service resumed after %.1f s", time.Now().Format("15:04:05.000"), outage.Seconds())
	return outage
}

// awaitService waits until every gateway that runs has served a whole story.
func (r *run) awaitService() {
	ctx, cancel := context.WithTimeout(r.t.Context(), waitTimeout)
	defer cancel()
	var probes errgroup.Group
	for _, d := range r.gateways {
		if d.process.Running() {
			probes.Go(func() error { return r.load.awaitService(ctx, d) })
		}
	}
	r.must(probes.Wait())
}

func (r *run) checkNoCrash() {
	for _, p := range r.cluster.Processes() {
		if p.Crashed() {
			r.t.Fatalf("%s exited on its own", p.Name)
		}
	}
}

// verify waits until the cluster has done the work it owes, and checks it.
func (r *run) verify() history {
	t, ctx, stopped := r.t, r.t.Context(), time.Now()
	h := history{requests: r.load.requests}
	testenv.Eventually(t, "the last scans and another trigger", func() bool {
		r.log = r.cluster.Gateway(t, 0).Events("")
		// No client asked for the source's drafts, so they are checked apart.
		h.log = slices.DeleteFunc(slices.Clone(r.log), func(e events.Event) bool { return e.Subject == followed })
		return !slices.Contains(slices.Collect(maps.Values(h.scans())), 0) && slices.ContainsFunc(h.log, func(e events.Event) bool {
			trigger, ok := e.Data.(*events.TriggerFired)
			return ok && e.Subject == canary && trigger.ScheduledFor.After(stopped)
		})
	})
	r.verifyFollowing()
	for _, broken := range h.check() {
		t.Error(broken)
	}
	for _, draft := range h.requests {
		if draft.verb == submit && draft.answer == done {
			if _, err := r.gateways[r.rng.IntN(len(r.gateways))].owner.Download(ctx, draft.skill, draft.digest); err != nil {
				t.Errorf("%v cannot be downloaded: %v", draft.change(), err)
			}
		}
	}
	for _, d := range r.gateways {
		if verified, err := d.owner.Verify(ctx); err != nil || len(verified.Faults) > 0 {
			t.Errorf("verify on %s: %v, %v", d.process.Name, verified.Faults, err)
		}
	}
	r.checkNoCrash()
	return h
}

// saveArtifacts writes what go test -artifacts keeps.
func (r *run) saveArtifacts() {
	files := map[string]string{"history": history{r.load.requests, r.log}.String()}
	for _, p := range r.cluster.Processes() {
		files[p.Name] = p.Output()
	}
	for name, text := range files {
		r.must(os.WriteFile(filepath.Join(r.t.ArtifactDir(), name+".txt"), []byte(text), 0o600))
	}
}

// stats adds up the figures of all runs.
type stats struct {
	mu      sync.Mutex
	outages map[string][]time.Duration
	counts  map[string]int
}

func (t *stats) addOutage(fault string, outage time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outages[fault] = append(t.outages[fault], outage)
}

func (t *stats) addHistory(h history) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range h.requests {
		t.counts[fmt.Sprint(r.verb, ", ", r.answer)]++
	}
	for _, e := range h.log {
		t.counts[e.Data.Name()]++
	}
}

func (t *stats) String() (text string) {
	for _, fault := range slices.Sorted(maps.Keys(t.outages)) {
		o := slices.Sorted(slices.Values(t.outages[fault]))
		text += fmt.Sprintf("%-20s %3d times; service resumed after %4.1f s (median), %4.1f s (worst)\n", fault, len(o), o[len(o)/2].Seconds(), o[len(o)-1].Seconds())
	}
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		text += fmt.Sprintf("%-20s %6d\n", what, t.counts[what])
	}
	return text
}
