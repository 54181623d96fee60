package folder

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/skillbus/skillbus/pkg/api"
)

const (
	firstRetry = 100 * time.Millisecond
	// A server that is away is asked often, since a revocation may be waiting.
	maxPollDelay = 2 * time.Second
	// A disk may stay full for long, and so may a revoked skill stay in it.
	maxRetryDelay = 10 * time.Second
)

// Watch keeps dir up to date until ctx ends, and then returns nil. It outlasts a
// server that is away and a folder that cannot be written, but not a token that
// is refused.
func Watch(ctx context.Context, server Server, dir string, o Options) error {
	s, err := newSyncer(server, dir, o)
	if err != nil {
		return err
	}
	s.watches = true
	defer s.close()
	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answered := make(chan struct{}, 1)
	polling.Go(func() { s.poll(ctx, answered) })

	delays := backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, MaxInterval: maxRetryDelay}
	for {
		p, err := s.runPass(ctx)
		if ctx.Err() != nil {
			return nil //nolint:nilerr // being stopped is how a watch ends
		}
		if api.IsRefused(err) {
			return err
		}
		s.reportOutcome(err)
		if s.err = err; err == nil {
			s.err = cmp.Or(p.failures...)
		}
		var retry <-chan time.Time
		if s.err == nil {
			delays.Reset()
		} else {
			retry = time.After(delays.NextBackOff())
		}
		s.heartbeat()
		s.wait(ctx, answered, retry)
	}
}

// reportOutcome reports how a pass ended, if the one before ended otherwise.
func (s *syncer) reportOutcome(err error) {
	away, wasAway := errors.As(err, new(serverError)), errors.As(s.err, new(serverError))
	switch {
	case away && !wasAway:
		s.Report(Change{Kind: Unreachable, Err: err})
	case err == nil && wasAway:
		s.Report(Change{Kind: Reconnected})
	case err != nil && !away && (s.err == nil || s.err.Error() != err.Error()):
		s.Report(Change{Kind: Failed, Path: s.path, Err: err})
	}
}

// wait returns when there may be work. Without a watch there is always a retry.
func (s *syncer) wait(ctx context.Context, answered <-chan struct{}, retry <-chan time.Time) {
	if s.tree == nil {
		select {
		case <-ctx.Done():
		case <-answered:
		case <-retry:
		}
	} else if err := s.tree.Wait(ctx, answered, retry, s.heartbeat); err != nil {
		s.close() // the next pass watches afresh, or reports why it cannot
	}
}

// pollAnswer is a delivery, and the ETag that it is no older than.
type pollAnswer struct {
	api.Delivery
	after string
}

// poll signals each answer of the server, and when it goes away. One ETag covers
// every scope.
func (s *syncer) poll(ctx context.Context, answered chan<- struct{}) {
	delays := backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, MaxInterval: maxPollDelay}
	for etag := ""; ctx.Err() == nil; {
		pause := time.After(delays.NextBackOff())
		delivery, err := s.server.ProjectDelivery(ctx, "", etag)
		if err == nil {
			s.polled.Store(&pollAnswer{delivery, etag})
		} else {
			s.polled.Store(nil)
		}
		changed := delivery.ETag != etag
		etag = delivery.ETag
		if err == nil || changed || api.IsRefused(err) {
			select {
			case answered <- struct{}{}:
			default:
			}
		}
		if changed && err == nil {
			delays.Reset()
			continue
		}
		select {
		case <-pause:
		case <-ctx.Done():
		}
	}
}
