package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

const (
	// One principal's reports are bounded in number and bytes. No more syncs than
	// this can wait on one token.
	maxReportsEach     = 256
	maxReportBytesEach = 16 << 20
	// rewriteAfter is how long an unchanged report is kept fresh by heartbeats alone.
	rewriteAfter = time.Hour
	// loadTimeout is how long a request waits for a gateway that is still reading them.
	loadTimeout = 10 * time.Second
)

// Reports is a gateway's copy of every machine's last report. They are no events:
// each replaces the one before, and no backup holds them. It is safe for concurrent use.
type Reports struct {
	bus *bus.Bus
	// loaded is closed once rows holds all that was stored before Run.
	loaded     chan struct{}
	markLoaded func()
	// consumed is the sequence up to which the stream has been read, and lastStored the
	// one that it was last known to have reached.
	consumed, lastStored atomic.Uint64
	// expired is when Run last called Expire.
	expired time.Time
	// sending holds the reportRow of each write under way, to save decoding it again.
	sending sync.Map

	mu   sync.Mutex
	rows map[string]reportRow
	// ofPrincipal holds the IDs of each principal's reports.
	ofPrincipal map[string]map[string]struct{}
	// heartbeats are those that other gateways have yet to be told of.
	heartbeats map[string]heartbeat
}

// reportRow is a stored message. Its report is nil if it was a deletion.
type reportRow struct {
	report   *lifecycle.Report
	sequence uint64
	size     int
	hash     string
	written  time.Time
}

// heartbeat says that the report with this hash was repeated.
type heartbeat struct {
	Hash string    `json:"hash"`
	Seen time.Time `json:"seen"`
}

// NewReports returns reports that answer once Run has read them.
func NewReports(b *bus.Bus) *Reports {
	loaded := make(chan struct{})
	return &Reports{
		bus: b, loaded: loaded, markLoaded: sync.OnceFunc(func() { close(loaded) }), expired: time.Now().Round(0),
		rows: map[string]reportRow{}, ofPrincipal: map[string]map[string]struct{}{}, heartbeats: map[string]heartbeat{},
	}
}

// waitLoaded refuses rather than answer from a part of the fleet, in which every
// revocation would look confirmed.
func (r *Reports) waitLoaded(ctx context.Context) error {
	select {
	case <-r.loaded:
		return nil
	default:
	}
	select {
	case <-r.loaded:
		return nil
	case <-ctx.Done():
	case <-time.After(loadTimeout):
	}
	return api.Refuse(api.Unavailable, "this gateway has not yet read the machines' reports; try again shortly, or see skillbus status")
}

// All returns every report, in no order.
func (r *Reports) All(ctx context.Context) ([]*lifecycle.Report, error) {
	if err := r.waitLoaded(ctx); err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	all := make([]*lifecycle.Report, 0, len(r.rows))
	for _, row := range r.rows {
		if row.report != nil {
			all = append(all, row.report)
		}
	}
	return all, nil
}

// Len is about how many machines there are.
func (r *Reports) Len() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.rows)
}

// Put records a report. One that has not changed is only a heartbeat, which waits
// for no write. A principal with too many loses its oldest, and is then shown to
// have machines that do not report.
func (r *Reports) Put(ctx context.Context, report lifecycle.StoredReport, now time.Time) error {
	if err := r.waitLoaded(ctx); err != nil {
		return err
	}
	if err := r.put(ctx, report, now); err != nil {
		return err
	}
	for oldest := r.oldestOverLimit(report.Principal); oldest != nil; oldest = r.oldestOverLimit(report.Principal) {
		if err := r.put(ctx, oldest.Unreported(), now); err != nil {
			return err
		}
		if err := r.Delete(ctx, oldest.ID); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reports) put(ctx context.Context, report lifecycle.StoredReport, seen time.Time) error {
	body, err := encodeReport(report)
	if err != nil {
		return err
	}
	id := report.ID()
	if r.recordHeartbeat(id, heartbeat{hashOfReport(body), seen}) {
		return nil
	}
	row := newReportRow(report, body, seen)
	r.sending.Store(id, row)
	defer r.sending.Delete(id)
	if row.sequence, err = r.publishReport(ctx, id, body, seen); err != nil {
		return err
	}
	r.apply(id, row)
	return nil
}

// Delete forgets a report, if there is one.
func (r *Reports) Delete(ctx context.Context, id string) error {
	if r.row(id).report == nil {
		return nil
	}
	sequence, err := r.publishTransient(ctx, reportSubject+id, nil)
	if err != nil {
		return err
	}
	r.apply(id, reportRow{sequence: sequence, written: time.Now()})
	return nil
}

// Expire cuts each expired report down to its remains. Any number may do so at once.
func (r *Reports) Expire(ctx context.Context, now time.Time) error {
	all, err := r.All(ctx)
	if err != nil {
		return err
	}
	for _, report := range all {
		if !report.IsExpired(now) || r.row(report.ID).report != report {
			continue
		}
		if remains, keep := report.Remnant(); keep {
			err = r.put(ctx, remains, report.Seen)
		} else {
			err = r.Delete(ctx, report.ID)
		}
		if err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, row := range r.rows {
		if row.report == nil && now.Sub(row.written) > transientLifetime {
			delete(r.rows, id)
		}
	}
	return nil
}

func hashOfReport(body []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(body)) }

func newReportRow(report lifecycle.StoredReport, body []byte, seen time.Time) reportRow {
	return reportRow{report: lifecycle.NewReport(report, seen.UTC()), size: len(body), hash: hashOfReport(body), written: seen}
}

func (r *Reports) row(id string) reportRow {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.rows[id]
}

// apply ignores a row that is older than the one at hand, since a gateway takes its
// own writes before the stream brings them back.
func (r *Reports) apply(id string, row reportRow) {
	r.mu.Lock()
	defer r.mu.Unlock()
	old := r.rows[id]
	if row.sequence <= old.sequence {
		return
	}
	r.rows[id] = row
	if old.report != nil {
		delete(r.ofPrincipal[old.report.Principal()], id)
	}
	if row.report != nil {
		principal := row.report.Principal()
		if r.ofPrincipal[principal] == nil {
			r.ofPrincipal[principal] = map[string]struct{}{}
		}
		r.ofPrincipal[principal][id] = struct{}{}
	}
}

// recordHeartbeat takes a repeated report as a heartbeat, unless it must be written.
func (r *Reports) recordHeartbeat(id string, beat heartbeat) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if row := r.rows[id]; row.hash != beat.Hash || beat.Seen.Sub(row.written) > rewriteAfter {
		return false
	}
	if r.markSeen(id, beat) {
		r.heartbeats[id] = beat
	}
	return true
}

// markSeen needs mu. A heartbeat vouches only for the report that it repeated.
func (r *Reports) markSeen(id string, beat heartbeat) bool {
	row := r.rows[id]
	if row.report == nil || row.hash != beat.Hash || !beat.Seen.After(row.report.Seen) {
		return false
	}
	row.report = row.report.SeenAt(beat.Seen.UTC())
	r.rows[id] = row
	return true
}

// oldestOverLimit returns a principal's oldest report, if it has too many.
func (r *Reports) oldestOverLimit(principal string) *lifecycle.Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	var reports []*lifecycle.Report
	bytes := 0
	for id := range r.ofPrincipal[principal] {
		if row := r.rows[id]; !row.report.IsUnreported() {
			reports, bytes = append(reports, row.report), bytes+row.size
		}
	}
	if len(reports) <= maxReportsEach && bytes <= maxReportBytesEach {
		return nil
	}
	return slices.MinFunc(reports, func(a, b *lifecycle.Report) int { return a.Seen.Compare(b.Seen) })
}
