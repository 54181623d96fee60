package store_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/testenv"
)

// gatewayReports is the reports as one gateway has them.
type gatewayReports struct {
	*store.Reports
	t    *testing.T
	stop func()
}

func runReports(t *testing.T, b *bus.Bus) gatewayReports {
	r, done := store.NewReports(b), make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer close(done)
		_ = r.Run(ctx)
	}()
	stop := func() { cancel(); <-done }
	t.Cleanup(stop)
	return gatewayReports{r, t, stop}
}

func (g gatewayReports) put(agent, host string, seen time.Time, held ...api.Held) string {
	f := testenv.Must(lifecycle.CheckReport(lifecycle.Principal{ID: agent, Name: agent}, api.Report{Host: host, Folder: "/skills", Skills: held, Problem: "full"}))(g.t)
	if err := g.Put(g.t.Context(), f, seen); err != nil {
		g.t.Fatal(err)
	}
	return f.ID()
}

func (g gatewayReports) all() []*lifecycle.Report { return testenv.Must(g.All(g.t.Context()))(g.t) }

func (g gatewayReports) find(id string) *lifecycle.Report {
	all := g.all()
	if i := slices.IndexFunc(all, func(r *lifecycle.Report) bool { return r.ID == id }); i >= 0 {
		return all[i]
	}
	return nil
}

func TestHeartbeatsShareAWriteAndReachEveryGateway(t *testing.T) {
	t.Parallel()
	b, start := testenv.Embed(t), time.Now()
	first, second := runReports(t, b), runReports(t, b)
	writes := func() uint64 {
		return testenv.Must(b.JetStream.Stream(t.Context(), store.ReportStream))(t).CachedInfo().State.LastSeq
	}
	reportAll := func(at time.Time) {
		for i := range 100 {
			first.put(fmt.Sprint("agent-", i), "desk", at)
		}
	}
	reportAll(start)
	before, later := writes(), start.Add(api.ReportInterval)
	reportAll(later)
	first.stop()
	if n := writes() - before; n > 5 {
		t.Errorf("100 heartbeats took %d writes", n)
	}
	for _, g := range []gatewayReports{second, runReports(t, b)} {
		testenv.Eventually(t, "every heartbeat", func() bool {
			all := g.all()
			return len(all) == 100 && !slices.ContainsFunc(all, func(r *lifecycle.Report) bool { return !r.Seen.Equal(later) })
		})
	}
}

func TestNoReportOfASkillGoesWithoutATrace(t *testing.T) {
	t.Parallel()
	b, now := testenv.Embed(t), time.Now()
	g, longAgo := runReports(t, b), now.Add(-31*24*time.Hour)
	notes := api.Held{Name: "notes", Digest: "sha256:" + strings.Repeat("0a", 32), Edited: true}
	holding, empty := g.put("laptop", "holding", longAgo, notes), g.put("laptop", "empty", longAgo)
	if err := g.Expire(t.Context(), now); err != nil {
		t.Fatal(err)
	}
	oldest := g.put("ci", "oldest", now.Add(-time.Hour), notes)
	for i := range 256 {
		g.put("ci", fmt.Sprint("job-", i), now, notes)
	}

	restarted := runReports(t, b)
	if remains, _ := restarted.find(holding).Remnant(); !slices.Equal(remains.Skills, []api.Held{notes}) || restarted.find(empty) != nil {
		t.Errorf("of the expired reports, %+v and %+v remain", remains, restarted.find(empty))
	}
	standIn := lifecycle.Unreported(lifecycle.Principal{ID: "ci"}).ID()
	if restarted.find(oldest) != nil || restarted.find(standIn) == nil || len(restarted.all()) != 258 {
		t.Errorf("past the limit there are %d reports, with %v and %v", len(restarted.all()), restarted.find(oldest), restarted.find(standIn))
	}
}

func TestAGatewayReplacesAConsumerThatFails(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(context.Context, jetstream.Stream, string) error{
		"gone": func(ctx context.Context, stream jetstream.Stream, consumer string) error {
			return stream.DeleteConsumer(ctx, consumer)
		},
		"stalled": func(ctx context.Context, stream jetstream.Stream, consumer string) error {
			_, err := stream.PauseConsumer(ctx, consumer, time.Now().Add(time.Hour))
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := testenv.Embed(t)
			reader := runReports(t, b)
			reader.all()
			stream := testenv.Must(b.JetStream.Stream(t.Context(), store.ReportStream))(t)
			var failed []string
			for consumer := range stream.ConsumerNames(t.Context()).Name() {
				// On a busy machine, the reader may have replaced it already.
				if err := fail(t.Context(), stream, consumer); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
					t.Fatal(err)
				}
				failed = append(failed, consumer)
			}
			id := runReports(t, b).put("laptop", "desk", time.Now())
			testenv.Eventually(t, "another gateway's report", func() bool { return reader.find(id) != nil })
			for _, consumer := range failed {
				testenv.Eventually(t, "the old consumer's deletion", func() bool {
					_, err := stream.Consumer(t.Context(), consumer)
					return errors.Is(err, jetstream.ErrConsumerNotFound)
				})
			}
		})
	}
}
