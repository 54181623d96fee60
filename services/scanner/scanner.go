// Package scanner is the worker that scans each new draft, and any skill that
// an owner asks it to scan again. It appends SkillScanned.
package scanner

import (
	"context"
	"runtime"
	"time"

	"go.opentelemetry.io/otel/metric"
	"golang.org/x/sync/semaphore"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/pkg/skill"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// bytesInHand bounds the memory that scans of large skills take, however many
// cores there are.
const bytesInHand = 2 * skill.MaxArchiveSize

type scanner struct {
	log      *store.Log
	archives *store.Archives
	rules    *scan.Scanner
	inHand   *semaphore.Weighted
	scanTime metric.Float64Histogram
}

// Register adds the scanner's handlers to r.
func Register(r *worker.Router, archives *store.Archives, rules *scan.Scanner) error {
	scanTime, err := telemetry.Timer("skillbus.scan.duration", "How long the rules take over one version.")
	if err != nil {
		return err
	}
	s := scanner{
		log: r.Log, archives: archives, rules: rules,
		inHand: semaphore.NewWeighted(bytesInHand), scanTime: scanTime,
	}
	worker.Serve(r, bus.RescanCommand, s.rescan)
	return r.Consume(worker.Work{
		Event: "SkillCreated",
		// Far more than the cores, since each scan also waits for its archive and
		// its append, and a cluster syncs those that arrive together as one.
		Parallel: 16 * runtime.GOMAXPROCS(0),
		Handle:   s.scanDraft,
		GiveUp:   s.flagDraft,
	})
}

func (s scanner) scanDraft(ctx context.Context, e events.Event) error {
	draft := e.Data.(*events.SkillCreated)
	// A restored log hands out every draft again, and most have their scan.
	var done bool
	s.log.View(func(state *lifecycle.State) {
		v := state.Skill(e.Subject).Version(draft.Digest)
		done = state.Position() >= e.Position && v != nil && v.Scan != ""
	})
	if done {
		return nil
	}
	result, err := s.scan(ctx, draft.Archive, draft.Digest)
	if err != nil {
		return err
	}
	return s.record(ctx, e.Subject, result)
}

// flagDraft records a scan that cannot be finished as one that found a fault.
func (s scanner) flagDraft(ctx context.Context, e events.Event, reason string) error {
	return s.record(ctx, e.Subject, failed(e.Data.(*events.SkillCreated).Digest, reason))
}

func (s scanner) record(ctx context.Context, name string, result events.SkillScanned) error {
	_, err := s.log.Append(ctx, name, func(state *lifecycle.State) (events.Data, error) {
		return state.RecordScan(name, result)
	})
	return err
}

func (s scanner) rescan(ctx context.Context, by lifecycle.Principal, name string) (api.Rescan, error) {
	done := api.Rescan{Name: name}
	versions, err := store.Peek(s.log, func(state *lifecycle.State) ([]lifecycle.Version, error) {
		return state.ToRescan(by, name, s.rules.Digest())
	})
	if err != nil {
		return done, err
	}
	for _, v := range versions {
		result, err := s.scan(ctx, v.Archive, v.Digest)
		if err != nil {
			return done, err
		}
		recorded, err := s.log.Append(ctx, name, func(state *lifecycle.State) (events.Data, error) {
			return state.RecordRescan(name, result)
		})
		if err != nil {
			return done, err
		}
		if recorded, ok := recorded.(*events.SkillScanned); ok {
			done.Scanned++
			done.NewWarnings += len(recorded.NewWarnings)
		}
	}
	return done, nil
}

func (s scanner) scan(ctx context.Context, archive events.Archive, digest string) (events.SkillScanned, error) {
	// The size is the log's word, and the archives refuse one that is absurd.
	size := min(max(archive.Size, 0), bytesInHand)
	if err := s.inHand.Acquire(ctx, size); err != nil {
		return events.SkillScanned{}, err
	}
	defer s.inHand.Release(size)
	bundle, err := s.archives.Bundle(ctx, archive, digest)
	if err != nil {
		return events.SkillScanned{}, err
	}
	began := time.Now()
	report := s.rules.Bundle(bundle)
	s.scanTime.Record(ctx, time.Since(began).Seconds())
	return scanned(digest, s.rules.Digest(), report), nil
}
