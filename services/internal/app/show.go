package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/review"
)

// Summary describes a skill by one version: for the digest "", the current one.
func (c Caller) Summary(name, digest string) (api.Summary, error) {
	return query2(c, (*lifecycle.State).Summary, name, digest)
}

// Detail is Show without what the scan found. It reads the state alone, and starts no scan.
func (c Caller) Detail(name, digest string) (api.Detail, error) {
	detail, _, err := c.detail(name, digest)
	return detail, err
}

// detail also returns the positions of the events that hold the findings.
func (c Caller) detail(name, digest string) (detail api.Detail, findings []uint64, err error) {
	c.gate.Log.View(func(s *lifecycle.State) {
		detail, findings, err = s.Show(c.Principal, name, digest, time.Now())
		if err == nil {
			detail.History = review.History(s.History(c.Principal, name))
		}
	})
	return detail, findings, err
}

// Show describes one version of a skill: for the digest "", the current one.
func (c Caller) Show(ctx context.Context, name, digest string) (api.Detail, error) {
	c.scanForRollback(ctx, name, digest)
	detail, positions, err := c.detail(name, digest)
	if err != nil {
		return detail, err
	}
	for _, position := range positions {
		e, err := c.gate.Log.Event(ctx, position)
		if err != nil {
			return detail, err
		}
		switch data := e.Data.(type) {
		case *events.SkillScanned:
			detail.Findings, detail.FindingCount, detail.Usage = data.Findings, data.FindingCount, data.Usage
		case *events.OpinionRecorded:
			detail.Findings, detail.FindingCount = slices.Concat(detail.Findings, data.Findings), detail.FindingCount+len(data.Findings)
			slices.SortStableFunc(detail.Findings, worstFirst)
		default:
			return detail, fmt.Errorf("position %d of the log is not the scan of %s", position, name)
		}
	}
	return detail, nil
}

func worstFirst(a, b events.Finding) int {
	severities := []string{"critical", "high", "medium", "low"}
	return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
}

// recentEntries is how many of the last lines of history ShowRecent keeps.
const recentEntries = 50

// ShowRecent is Show with as much of the past as a decision needs: the last lines of
// history, those about the version, the last revocation, and every version that the
// answer names. Its size does not grow with the number of versions.
func (c Caller) ShowRecent(ctx context.Context, name, digest string) (api.Detail, error) {
	d, err := c.Show(ctx, name, digest)
	if err != nil || len(d.History) <= recentEntries {
		return d, err
	}
	named := map[string]bool{d.Version.Digest: true, d.Version.Base: true, d.Digest: true, d.Baseline: true, d.Undoes: true}
	if d.ActiveDigest != nil {
		named[*d.ActiveDigest] = true
	}
	if d.RejectedUpdate != nil {
		named[d.RejectedUpdate.Digest] = true
	}
	for _, vote := range d.Votes {
		named[vote.Digest] = true
	}
	var kept []api.Entry
	revocation, seenRevocation := new(events.SkillRevoked).Name(), false
	for i, entry := range slices.Backward(d.History) {
		isLastRevocation := !seenRevocation && entry.Event == revocation
		seenRevocation = seenRevocation || isLastRevocation
		if i >= len(d.History)-recentEntries || entry.Digest == d.Version.Digest || isLastRevocation {
			kept, named[entry.Digest] = append(kept, entry), true
		}
	}
	slices.Reverse(kept)
	d.History, d.Omitted = kept, len(d.History)-len(kept)
	d.Versions = slices.DeleteFunc(d.Versions, func(v api.Version) bool { return !named[v.Digest] })
	return d, nil
}

// rollbackScanTimeout is how long a version's description waits for its scan.
const rollbackScanTimeout = 3 * time.Second

// scanForRollback has a version that is neither pending nor active scanned by the
// rules in force, so that the owner who opens it can roll back to it. Should that
// fail, the version is shown as it is, and approving it is refused with the reason.
func (c Caller) scanForRollback(ctx context.Context, name, digest string) {
	upToDate := func(s *lifecycle.State) bool { return s.ToScanForRollback(c.Principal, name, digest) == nil }
	if view(c.gate, upToDate) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, rollbackScanTimeout)
	defer cancel()
	if _, err := askAbout(ctx, c, bus.ScanDecidedCommand, name, digest); err == nil {
		_ = c.gate.Log.Wait(ctx, upToDate, lifecycle.About(name))
	}
}
