package scanner

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/scan"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	maxAttempts = 4
	retryPause  = 50 * time.Millisecond
	outagePause = time.Second
)

// work scans the jobs of one queue, until that is closed.
func (s *scanner) work(from *queue, limits scan.Limits) {
	for j := from.pop(); j != nil; j = from.pop() {
		if j.ctx.Err() != nil {
			continue
		}
		ctx, span := telemetry.Start(telemetry.Continue(j.ctx, events.Event{TraceParent: j.TraceParent}), role+" SkillCreated")
		slog.DebugContext(ctx, "scanning a version", "skill", j.Skill, "digest", j.Digest)
		var report scan.Report
		err := retry(ctx, func() (err error) {
			report, err = s.scan(ctx, j, limits)
			return err
		})
		switch {
		case ctx.Err() != nil:
			span.End()
		case report.Stopped && from == s.quick:
			span.End()
			s.slow.push(j)
		default:
			s.appending <- struct{}{}
			s.running.Go(func() {
				defer func() { <-s.appending }()
				result := s.record(ctx, j, report, err)
				telemetry.End(span, err)
				s.jobs.finish(j, result)
				// The version may have been submitted again meanwhile.
				s.changed.Add(j.Skill)
			})
		}
	}
}

func (s *scanner) scan(ctx context.Context, j *job, limits scan.Limits) (report scan.Report, err error) {
	defer telemetry.StartTask(role, telemetry.SlowStuckAfter).End(nil)
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the scanner failed: %v", fault)
		}
	}()
	bundle, err := s.archives.Bundle(ctx, j.Archive, j.Digest)
	if err != nil {
		return report, err
	}
	began := time.Now()
	report = s.rules.BundleWithin(ctx, bundle, limits)
	s.scanTime.Record(ctx, time.Since(began).Seconds())
	return report, nil
}

// record appends the report, or flags a version that could not be scanned.
func (s *scanner) record(ctx context.Context, j *job, report scan.Report, failure error) (result jobResult) {
	if failure == nil {
		result = s.appendScan(ctx, j, scanned(j.Digest, s.digest, report))
		failure = result.err
		if failure == nil || ctx.Err() != nil {
			return result
		}
	}
	slog.ErrorContext(ctx, "setting a message aside", "worker", role, "position", j.Position, "error", failure)
	result = s.appendScan(ctx, j, failed(j.Digest, failure.Error()))
	if result.recorded {
		_, result.err = s.append(ctx, events.Server, func(*lifecycle.State) (events.Data, error) {
			// The cause may quote the version, so it stays in the scan, which an erasure reaches.
			return &events.MessageSetAside{Worker: role, Position: j.Position, Reason: "the scan failed; its finding says why"}, nil
		})
	} else if result.err != nil {
		bus.Sleep(ctx, outagePause) // The scan is still due, and would be tried again at once.
	}
	if result.err == nil {
		result.err = failure
	}
	return result
}

func (s *scanner) appendScan(ctx context.Context, j *job, data events.SkillScanned) jobResult {
	appended, err := s.append(ctx, j.Skill, func(state *lifecycle.State) (events.Data, error) { return state.RecordScan(j.Skill, data) })
	if recorded, ok := appended.(*events.SkillScanned); ok {
		return jobResult{true, len(recorded.NewWarnings), err}
	}
	return jobResult{err: err}
}

// append lets an attempt run to its end, since the event itself ends the job.
func (s *scanner) append(ctx context.Context, about string, rule func(*lifecycle.State) (events.Data, error)) (data events.Data, err error) {
	err = retry(ctx, func() (err error) {
		defer telemetry.StartTask(role, telemetry.SlowStuckAfter).End(nil)
		data, err = s.log.Append(context.WithoutCancel(ctx), about, rule)
		return err
	})
	return data, err
}

// retry counts only failures of the version itself, and waits out an outage.
func retry(ctx context.Context, attempt func() error) error {
	for failures := 0; ; {
		err := attempt()
		wait := outagePause
		if api.CodeOf(err) != api.Unavailable {
			failures, wait = failures+1, retryPause<<failures
		}
		if err == nil || failures == maxAttempts || !bus.Sleep(ctx, wait) {
			return err
		}
	}
}
