package report

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/doctor"
	"github.com/skillbus/skillbus/services/agent/folder"
)

const (
	sendTimeout = 10 * time.Second
	// gather is the longest that a report waits for later passes. Each waits a random
	// part of it.
	gather = time.Second
	// After maxAttempts, only a further pass tries again.
	maxAttempts = 4
)

// Send reports once. It is no error if the server is too old to take reports.
func Send(ctx context.Context, c *client.Client, r api.Report) (api.Reported, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	reported, err := c.Report(ctx, r)
	if api.CodeOf(err) == api.NotFound {
		return reported, nil
	}
	return reported, err
}

// Sender reports for a sync that keeps running. It sends only what a pass has just
// found, so a sync that is stuck falls silent.
type Sender struct {
	machine doctor.Machine
	client  *client.Client
	passes  chan folder.Holdings

	sent     api.Report
	sentETag string
	sentAt   time.Time
	// spread is what the server asks for in place of gather.
	spread time.Duration
}

// NewSender returns a sender, to be Run.
func NewSender(m doctor.Machine, c *client.Client) *Sender {
	return &Sender{machine: m, client: c, passes: make(chan folder.Holdings, 1)}
}

// Offer hands over the outcome of a pass, and never waits. Only one goroutine may call it.
func (s *Sender) Offer(h folder.Holdings) {
	select {
	case <-s.passes:
	default:
	}
	s.passes <- h
}

// Run sends reports until ctx ends.
func (s *Sender) Run(ctx context.Context) {
	var h folder.Holdings
	var due <-chan time.Time
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case h = <-s.passes:
			if due == nil {
				due = time.After(rand.N(max(gather, s.spread)))
			}
		case <-due:
			due = nil
			err := s.send(ctx, h)
			if err == nil || ctx.Err() != nil {
				failures = 0
				continue
			}
			failures++
			if failures < maxAttempts {
				due = time.After(rand.N(max(gather, s.spread) << failures))
			} else if failures == maxAttempts {
				slog.Warn("the server was not told what the folder holds", "folder", h.Dir, "error", err)
			}
		}
	}
}

// send leaves out a report that tells nothing new. One after a new delivery always
// does: it confirms that delivery.
func (s *Sender) send(ctx context.Context, h folder.Holdings) error {
	r, now := Build(s.machine, h), time.Now().Round(0) // A laptop's timers stop while it sleeps.
	r.Upgraded = r.Upgraded && s.sentAt.IsZero()
	if h.ETag == s.sentETag && now.Sub(s.sentAt).Abs() < api.ReportInterval && reflect.DeepEqual(r, s.sent) {
		return nil
	}
	reported, err := Send(ctx, s.client, r)
	if err != nil {
		s.sentETag = "" // It may have been stored all the same.
		return err
	}
	s.sent, s.sentETag, s.sentAt = r, h.ETag, now
	s.spread = min(time.Duration(reported.SpreadSeconds)*time.Second, api.ReportInterval)
	return nil
}
