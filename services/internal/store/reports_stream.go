package store

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

const (
	// ReportStream holds the last report of each machine, and recent heartbeats.
	ReportStream     = "SKILLBUS_REPORTS"
	reportSubject    = "skillbus.reports.machine."
	heartbeatSubject = "skillbus.reports.heartbeats."
	seenHeader       = "Skillbus-Seen"

	// A gateway writes all of its heartbeats as one message, this often.
	heartbeatInterval = 2 * time.Second
	maxHeartbeatBatch = 5000
	// transientLifetime is how long heartbeats and deletions stay in the stream.
	transientLifetime = 2 * rewriteAfter
	expiryInterval    = time.Hour
	// minFreeForReports leaves the last of a disk to the log, for a revocation.
	minFreeForReports = 2 * api.MaxReportSize
	// reportBatch is small, since a report may be large.
	reportBatch = 64
)

// Run follows the reports of every gateway until ctx ends. Nothing else waits for
// it: while it fails, deliveries go on, and status says why the fleet cannot be seen.
func (r *Reports) Run(ctx context.Context) error {
	task := telemetry.StartTask("reports", telemetry.SlowStuckAfter)
	defer task.End(nil)
	for ctx.Err() == nil {
		if err := r.followAndTend(ctx, task); ctx.Err() == nil {
			task.Report(fmt.Errorf("the machines' reports may be out of date: %w", err))
			bus.Sleep(ctx, heartbeatInterval)
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), heartbeatInterval)
	defer cancel()
	_ = r.writeHeartbeats(last) // Each machine sends another within minutes.
	return nil
}

// followAndTend reads the stream and does the upkeep, until either fails.
func (r *Reports) followAndTend(ctx context.Context, task *telemetry.Task) error {
	stream, err := r.openStream(ctx)
	if err != nil {
		return err
	}
	both, running := errgroup.WithContext(ctx)
	both.Go(func() error {
		for {
			err := r.follow(running, ctx, stream)
			if !errors.Is(err, errStalled) && !errors.Is(err, errConsumerLost) {
				return err
			}
		}
	})
	both.Go(func() error {
		for bus.Sleep(running, heartbeatInterval) {
			if !r.isBehind() {
				task.Beat()
			}
			if err := r.upkeep(running); err != nil {
				return err
			}
		}
		return running.Err()
	})
	return both.Wait()
}

func (r *Reports) openStream(ctx context.Context) (jetstream.Stream, error) {
	config := jetstream.StreamConfig{
		Name: ReportStream, Subjects: []string{reportSubject + "*", heartbeatSubject + "*"},
		Storage: jetstream.FileStorage, MaxMsgsPerSubject: 1, AllowMsgTTL: true,
	}
	if r.bus.Embedded() {
		// A revocation has every machine report at once. A stream that may ever be
		// replicated cannot skip the syncs, and there NATS batches them.
		config.PersistMode = jetstream.AsyncPersistMode
	}
	return r.bus.Stream(ctx, config)
}

func (r *Reports) isBehind() bool { return r.consumed.Load() < r.lastStored.Load() }

// streamed is a message with its sequence in the stream.
type streamed struct {
	jetstream.Msg
	sequence uint64
}

// follow reads through one consumer, for as long as that works.
func (r *Reports) follow(ctx, lifetime context.Context, stream jetstream.Stream) error {
	// The stream's own last position may be a message that has expired.
	end, err := r.publishTransient(ctx, heartbeatSubject+rand.Text(), []byte("{}"))
	if err != nil {
		return err
	}
	if end <= r.consumed.Load() {
		r.resetSequences()
	}
	r.lastStored.Store(end)
	decode := func(msg jetstream.Msg, meta *jetstream.MsgMetadata) streamed {
		return streamed{msg, meta.Sequence.Stream}
	}
	visit := func(m streamed) error {
		if err := r.applyMessage(m.Msg, m.sequence); err != nil {
			slog.Warn("a machine's report cannot be read", "subject", m.Subject(), "error", err)
		}
		r.consumed.Store(m.sequence)
		if m.sequence >= end {
			r.markLoaded()
		}
		return nil
	}
	return reader[streamed]{
		bus: r.bus, stream: stream, lifetime: lifetime, batch: reportBatch, decode: decode, visit: visit, isBehind: r.isBehind,
	}.consume(ctx, r.consumed.Load())
}

// upkeep writes the heartbeats, learns how far the stream has come, and at times expires reports.
func (r *Reports) upkeep(ctx context.Context) error {
	if err := r.writeHeartbeats(ctx); err != nil {
		return err
	}
	stream, err := bus.RetryStream(ctx, r.bus, func(ctx context.Context) (jetstream.Stream, error) {
		return r.bus.JetStream.Stream(ctx, ReportStream)
	})
	if err != nil {
		return err
	}
	r.lastStored.Store(stream.CachedInfo().State.LastSeq)
	now := time.Now().Round(0) // A laptop's timers stop while it sleeps.
	if now.Sub(r.expired).Abs() < expiryInterval {
		return nil
	}
	r.expired = now
	return r.Expire(ctx, now)
}

// resetSequences follows a stream that was deleted and made anew. The reports at hand stay,
// and each is written again when it next comes.
func (r *Reports) resetSequences() {
	r.consumed.Store(0)
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, row := range r.rows {
		row.sequence, row.written = 0, time.Time{}
		r.rows[id] = row
	}
}

func (r *Reports) applyMessage(msg jetstream.Msg, sequence uint64) error {
	id, isReport := strings.CutPrefix(msg.Subject(), reportSubject)
	switch {
	case !isReport:
		return r.applyHeartbeats(msg.Data())
	case r.row(id).sequence >= sequence:
		return nil
	case len(msg.Data()) == 0:
		r.apply(id, reportRow{sequence: sequence, written: time.Now()})
		return nil
	}
	if own, ok := r.sending.Load(id); ok && own.(reportRow).hash == hashOfReport(msg.Data()) {
		row := own.(reportRow)
		row.sequence = sequence
		r.apply(id, row)
		return nil
	}
	seen, err := time.Parse(time.RFC3339Nano, msg.Headers().Get(seenHeader))
	if err != nil {
		return err
	}
	report, err := decodeReport(msg.Data())
	if err != nil {
		return err
	}
	row := newReportRow(report, msg.Data(), seen)
	row.sequence = sequence
	r.apply(id, row)
	return nil
}

func (r *Reports) applyHeartbeats(body []byte) error {
	var batch map[string]heartbeat
	if err := json.Unmarshal(body, &batch); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, beat := range batch {
		r.markSeen(id, beat)
	}
	return nil
}

// writeHeartbeats drops those that it cannot write, and leaves any beyond one batch.
func (r *Reports) writeHeartbeats(ctx context.Context) error {
	batch := map[string]heartbeat{}
	r.mu.Lock()
	for id, beat := range r.heartbeats {
		if len(batch) < maxHeartbeatBatch {
			batch[id] = beat
			delete(r.heartbeats, id)
		}
	}
	r.mu.Unlock()
	if len(batch) == 0 {
		return nil
	}
	body, err := json.Marshal(batch)
	if err != nil {
		return err
	}
	_, err = r.publishTransient(ctx, heartbeatSubject+rand.Text(), body)
	return err
}

func (r *Reports) publishReport(ctx context.Context, id string, body []byte, seen time.Time) (sequence uint64, err error) {
	return r.publish(ctx, &nats.Msg{Subject: reportSubject + id, Data: body, Header: nats.Header{seenHeader: {seen.UTC().Format(time.RFC3339Nano)}}})
}

func (r *Reports) publishTransient(ctx context.Context, subject string, body []byte) (sequence uint64, err error) {
	return r.publish(ctx, &nats.Msg{Subject: subject, Data: body}, jetstream.WithMsgTTL(transientLifetime))
}

func (r *Reports) publish(ctx context.Context, msg *nats.Msg, options ...jetstream.PublishOpt) (sequence uint64, err error) {
	if free, _ := diskSpace(r.bus); free < minFreeForReports {
		return 0, api.Refuse(api.Unavailable, "the server's disk is nearly full, so no report is stored; free some space")
	}
	ack, err := bus.Retry(ctx, func(ctx context.Context) (*jetstream.PubAck, error) {
		return r.bus.JetStream.PublishMsg(ctx, msg, options...)
	})
	if err != nil {
		return 0, bus.ExplainFull(err)
	}
	return ack.Sequence, nil
}
