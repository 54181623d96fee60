// Package scanner is the worker that appends SkillScanned for each pending or
// active version that the rules in force have not scanned, and OpinionRecorded
// for each that the owner's model has yet to read.
//
// A scanner that starts puts its own rules in force. Those with other rules stand
// by, until no scanner has had the rules in force for ten seconds. The rest share
// the skills by a hash of the name, and a killed one's share moves in about four
// seconds.
//
// Authors take turns. A version first gets a quick try, and one that needs more
// goes to a second queue, which scans one at a time within the full limits.
package scanner

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/metric"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/scanner/opinion"
)

const (
	role = "scanner"
	// maxQuickScans bounds memory, however many cores there are.
	maxQuickScans = 8
	// maxQuickArchive is the largest archive that gets a quick try.
	maxQuickArchive = 8 << 20
)

type scanner struct {
	bus      *bus.Bus
	log      *store.Log
	archives *store.Archives
	rules    *scan.Scanner
	// model is nil if none is asked.
	model    *opinion.Reader
	digest   string
	scanTime metric.Float64Histogram

	jobs    *jobs
	changed *store.Subscription
	// A job goes to slow only if it passes the limits of quick, so ordinary
	// drafts never wait behind a costly one.
	quick, slow *queue
	// appending has far more places than there are cores, since a cluster syncs
	// appends that arrive together as one.
	appending chan struct{}
	running   sync.WaitGroup

	opinionJobs  *jobs
	opinionQueue *queue
}

// Register adds the scanner's loop and handlers to r.
func Register(r *worker.Router, archives *store.Archives, rules *scan.Scanner, model *opinion.Reader) error {
	scanTime, err := telemetry.Timer("skillbus.scan.duration", "How long the rules take over one version.")
	if err != nil {
		return err
	}
	s := &scanner{
		bus: r.Bus, log: r.Log, archives: archives, rules: rules, scanTime: scanTime,
		model: model, digest: digestOf(rules, model), opinionJobs: newJobs(), opinionQueue: newQueue(),
		jobs: newJobs(), quick: newQueue(), slow: newQueue(),
		appending: make(chan struct{}, 16*runtime.GOMAXPROCS(0)),
		changed:   r.Log.Subscribe(func(data events.Data) bool { return !events.Trimmable(data) }),
	}
	worker.Serve(r, bus.RescanCommand, s.rescan)
	worker.Serve(r, bus.ScanDecidedCommand, s.scanDecided)
	r.Go(s.run)
	return nil
}

// run keeps the jobs in line with the log, and with this process's share of it.
func (s *scanner) run(ctx context.Context) error {
	defer s.running.Wait()
	defer s.jobs.close()
	defer s.opinionJobs.close()
	peers, err := joinPeers(s.bus.Conn, s.digest)
	if err != nil {
		return err
	}
	defer peers.leave()
	s.running.Go(func() { s.dropConsumer(ctx) })
	for range min(2*runtime.GOMAXPROCS(0), maxQuickScans) {
		s.running.Go(func() { s.work(s.quick, scan.QuickLimits()) })
	}
	s.running.Go(func() { s.work(s.slow, scan.DefaultLimits()) })
	for range opinion.MaxConcurrent {
		s.running.Go(s.askModel)
	}
	defer s.opinionQueue.close()
	defer s.quick.close()
	defer s.slow.close()

	task := telemetry.StartTask(role, telemetry.StuckAfter)
	defer task.End(nil)
	inForce, hadModel, peersChanged := "", false, true
	for beats := time.Tick(beatInterval); ; {
		names := s.changed.Take()
		if rules, hasModel := s.rulesInForce(), s.hasModelInForce(); peersChanged || rules != inForce || hasModel != hadModel {
			inForce, hadModel, peersChanged = rules, hasModel, false
			s.log.View(func(state *lifecycle.State) { names = append(state.AwaitingScans(), state.AwaitingOpinions()...) })
			names = slices.Concat(names, s.jobs.skills(), s.opinionJobs.skills())
		}
		for _, name := range names {
			mine := inForce == peers.self.Rules && peers.isMine(name)
			s.plan(name, mine)
			s.planOpinions(name, mine)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-s.changed.Ready:
		case beat := <-peers.beats:
			peersChanged = peers.onHeartbeat(beat)
		case <-beats:
			peers.beat()
			task.Report(s.checkRules(ctx, peers, inForce))
		}
	}
}

// plan queues the scans that a skill awaits from this process, and drops the rest.
func (s *scanner) plan(name string, mine bool) {
	var due []lifecycle.ScanTask
	if mine {
		s.log.View(func(state *lifecycle.State) { due = state.ScansDue(name) })
	}
	s.jobs.dropExcept(name, due)
	for _, task := range due {
		s.enqueue(task, false)
	}
}

func (s *scanner) enqueue(task lifecycle.ScanTask, requested bool) *job {
	if requested {
		task.Author = "" // Owners' requests have a line of their own.
	}
	j, isNew := s.jobs.add(task, requested)
	if isNew && task.Archive.Size > maxQuickArchive {
		s.slow.push(j)
	} else if isNew {
		s.quick.push(j)
	}
	return j
}

// dropConsumer removes the durable consumer of the first release, which would
// show as lag for ever.
func (s *scanner) dropConsumer(ctx context.Context) {
	err := s.bus.JetStream.DeleteConsumer(ctx, events.Stream, worker.Consumer(role))
	if err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) && ctx.Err() == nil {
		slog.WarnContext(ctx, "an unused consumer is left until the next start", "error", err)
	}
}
