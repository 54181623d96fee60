package bus

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skillbus/skillbus/pkg/api"
)

const (
	attemptTimeout = 3 * time.Second
	// retryTimeout is longer than the election that follows the loss of a leader.
	retryTimeout = 20 * time.Second
)

// ErrTryAgain makes Retry try again when an attempt's error wraps it.
var ErrTryAgain = errors.New("not settled yet")

// Retry repeats attempt while NATS is unreachable or has no leader. In the end
// it gives up with an api.Unavailable refusal. An attempt that timed out may
// still have taken effect, so it must be safe to repeat.
func Retry[T any](ctx context.Context, attempt func(context.Context) (T, error)) (T, error) {
	result, err := backoff.Retry(ctx, func() (T, error) {
		ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		result, err := attempt(ctx)
		if err != nil && !isTransient(err) {
			err = backoff.Permanent(err)
		}
		return result, err
	}, backoff.WithMaxElapsedTime(retryTimeout), backoff.WithBackOff(&backoff.ExponentialBackOff{
		InitialInterval: time.Millisecond, MaxInterval: 500 * time.Millisecond, Multiplier: 2, RandomizationFactor: 0.5,
	}))
	if isTransient(err) {
		err = api.Refuse(api.Unavailable, "the log's NATS server is not answering (%v); try again shortly", err)
	}
	return result, err
}

// RetryStream is Retry for a request about a stream that is known to exist. A node that
// is starting may deny that, or find no peer for a consumer, so in a cluster such
// an answer is returned only if it lasts through every retry.
func RetryStream[T any](ctx context.Context, b *Bus, attempt func(context.Context) (T, error)) (T, error) {
	var last error
	result, err := Retry(ctx, func(ctx context.Context) (result T, _ error) {
		result, last = attempt(ctx)
		denied := errors.Is(last, jetstream.ErrStreamNotFound) || HasCode(last, server.JSClusterNoPeersErrF, server.JSConsumerCreateErrF)
		if denied && b.Clustered() {
			return result, fmt.Errorf("%w: %w", ErrTryAgain, last)
		}
		return result, last
	})
	if errors.Is(last, jetstream.ErrStreamNotFound) && ctx.Err() == nil {
		err = last
	}
	return result, err
}

func isTransient(err error) bool {
	if apiErr, ok := errors.AsType[*jetstream.APIError](err); ok && apiErr.ErrorCode != jetstream.JSErrCodeJetStreamNotEnabledForAccount {
		return apiErr.Code == http.StatusServiceUnavailable
	}
	return slices.ContainsFunc([]error{
		ErrTryAgain, context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrDisconnected,
		nats.ErrConnectionReconnecting, nats.ErrReconnectBufExceeded, jetstream.ErrNoStreamResponse,
	}, func(known error) bool { return errors.Is(err, known) })
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
