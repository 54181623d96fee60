package main

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// A fault breaks a cluster, and returns what undoes that. Processes that it
// kills are started again afterwards.
type fault struct {
	name string
	// lasts is the least time before it is undone. Unless it is brief, it also
	// lasts until service has resumed.
	lasts  time.Duration
	brief  bool
	inject func(*run) (undo func())
}

// fastFaults are the faults of the short run.
func fastFaults() []fault {
	var all []fault
	for _, role := range bus.Roles() {
		all = append(all, fault{name: "kill " + role, inject: func(r *run) func() { return kill(r.worker(role)) }})
	}
	return append(all,
		fault{name: "pause scheduler", lasts: 2500 * time.Millisecond, inject: func(r *run) func() { return r.pause(r.worker("scheduler")) }},
		fault{name: "kill leader", inject: func(r *run) func() { return kill(r.leader().Process) }},
		fault{name: "cut off leader", inject: func(r *run) func() { return cutOff(r.leader()) }},
		fault{name: "restart everything", brief: true, inject: func(r *run) func() { return kill(r.cluster.Processes()...) }},
	)
}

// slowFaults are the faults that only the long run has time for.
func slowFaults() []fault {
	return []fault{
		// These outlast the time after which a request goes to another worker.
		{name: "pause author", lasts: 9 * time.Second, inject: func(r *run) func() { return r.pause(r.worker("author")) }},
		{name: "pause approval", lasts: 9 * time.Second, inject: func(r *run) func() { return r.pause(r.worker("approval")) }},
		{name: "cut off follower", lasts: 5 * time.Second, inject: func(r *run) func() { return cutOff(r.follower()) }},
		// It wakes around the time of its successor's election, and thinks it leads.
		{name: "pause leader", lasts: 6 * time.Second, brief: true, inject: func(r *run) func() { return r.pause(r.leader().Process) }},
	}
}

// pickFaults returns n faults, with every kind coming once before any comes again.
func pickFaults(rng *rand.Rand, kinds []fault, n int) (picked []fault) {
	for len(picked) < n {
		rng.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
		picked = append(picked, kinds...)
	}
	return picked[:n]
}

func kill(processes ...*testenv.Process) func() {
	// Nodes go first, so that they die with writes in flight.
	for _, p := range slices.Backward(processes) {
		p.Kill()
	}
	return func() {}
}

func cutOff(n *testenv.Node) func() {
	n.CutOff()
	return n.Rejoin
}

func (r *run) pause(p *testenv.Process) func() {
	r.must(p.Pause())
	return func() { r.must(p.Resume()) }
}

func (r *run) worker(role string) *testenv.Process {
	workers := r.cluster.Role(role)
	return workers[r.rng.IntN(len(workers))]
}

func (r *run) leader() *testenv.Node {
	leader, err := r.cluster.Leader(r.t.Context())
	r.must(err)
	return leader
}

func (r *run) follower() *testenv.Node {
	nodes := r.cluster.Nodes
	return nodes[(slices.Index(nodes, r.leader())+1+r.rng.IntN(len(nodes)-1))%len(nodes)]
}
