package main

import (
	"context"
	"testing"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// Under load every process soon finds that its consumer has died with a node.
// An idle one, such as a scheduler with nothing due, must find out too.
func TestIdleProcessOutlivesItsConsumer(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*waitTimeout)
	defer cancel()
	c := testenv.StartCluster(t, testenv.ClusterOptions{Workers: []string{}})
	b := testenv.Must(bus.Connect(ctx, bus.Remote{URLs: c.Nodes[0].NATSURL, Seed: c.Keys.Seed}, waitTimeout))(t)
	t.Cleanup(b.Close)
	// NATS places consumers at random, so with this many, some are on any node.
	logs := make([]*store.Log, 20)
	for i := range logs {
		logs[i] = testenv.Must(store.OpenLog(ctx, b))(t)
		t.Cleanup(logs[i].Close)
	}
	c.Nodes[1].Kill()
	testenv.Eventually(t, "the append", func() bool {
		_, err := logs[0].Append(ctx, "news", func(*lifecycle.State) (events.Data, error) { return &events.SkillCreated{}, nil })
		return err == nil
	})
	for _, idle := range logs {
		if err := idle.Wait(ctx, func(s *lifecycle.State) bool { return s.Skill("news") != nil }); err != nil {
			t.Fatalf("an idle process never hears of the event: %v", err)
		}
	}
}
