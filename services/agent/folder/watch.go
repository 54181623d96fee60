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
	slowestPoll = 2 * time.Second
	// A skill that fails may stay damaged for long.
	slowestRetry = time.Minute
)

// Watch keeps dir in line with the server until ctx ends, and then returns nil.
// It outlasts a server that is away, but not a token that is refused.
func Watch(ctx context.Context, server Server, dir string, o Options) error {
	s, err := newSyncer(server, dir, o)
	if err != nil {
		return err
	}
	if err := s.watchTree(); err != nil {
		return err
	}
	defer s.tree.Close()
	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	news := make(chan struct{}, 1)

	away := false
	pauses := backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, MaxInterval: slowestRetry}
	for first := true; ; first = false {
		p, err := s.pass(ctx)
		var etag string
		var retry <-chan time.Time
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // being stopped is how a watch ends
		case err == nil:
			if away {
				s.Report(Change{Kind: Reconnected})
			}
			away, etag = false, p.delivery.ETag
			s.fault = cmp.Or(p.failures...)
			if s.fault == nil {
				pauses.Reset()
			} else {
				retry = time.After(pauses.NextBackOff())
			}
		case api.IsRefused(err) || !errors.As(err, new(serverError)):
			return err
		default:
			if !away {
				s.Report(Change{Kind: Unreachable, Err: err})
			}
			away, s.fault, retry = true, err, time.After(slowestPoll)
		}
		if first {
			polling.Go(func() { poll(ctx, server, etag, news) })
		}
		s.beat()
		if err := s.tree.Wait(ctx, news, retry, s.beat); err != nil {
			return err
		}
	}
}

// poll signals when the delivery changes, and when the server goes or comes.
func poll(ctx context.Context, server Server, etag string, news chan<- struct{}) {
	pauses := backoff.ExponentialBackOff{InitialInterval: firstRetry, Multiplier: 2, MaxInterval: slowestPoll}
	for ctx.Err() == nil {
		rested := time.After(pauses.NextBackOff())
		delivery, err := server.Delivery(ctx, etag)
		changed := delivery.ETag != etag
		if etag = delivery.ETag; changed || api.IsRefused(err) {
			select {
			case news <- struct{}{}:
			default:
			}
		}
		if changed && err == nil {
			pauses.Reset()
			continue
		}
		select {
		case <-rested:
		case <-ctx.Done():
		}
	}
}
