package notifier

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
)

// retryPolicy is a sender's timing.
type retryPolicy struct {
	// initialWait doubles with each try, up to maxPause for the destination
	// and maxDelay for a postponed message.
	initialWait, maxPause, maxDelay time.Duration
	// maxAge is the age at which a message that is still refused is set aside.
	maxAge time.Duration
	// debounce is how long a lone event waits for more. A burst ends after
	// burstGap with no event, or after maxBurstTime in all.
	debounce, burstGap, maxBurstTime time.Duration
}

var defaultPolicy = retryPolicy{
	initialWait: time.Second, maxPause: time.Minute, maxDelay: 10 * time.Minute, maxAge: 72 * time.Hour,
	debounce: 100 * time.Millisecond, burstGap: 2 * time.Second, maxBurstTime: time.Minute,
}

const (
	// maxBlockingAttempts is how often a refused message holds up those behind it.
	maxBlockingAttempts = 3
	// minAttempts keeps a message that is old after an outage from being set
	// aside at its first refusal.
	minAttempts = 10
)

func (p retryPolicy) backOff(tries int, longest time.Duration) time.Duration {
	return min(p.initialWait<<min(tries-1, 20), longest)
}

// retry decides when the events of a failed message go again. While the
// receiver is down, everything waits, for as long as it takes. A refusal may be
// about this message alone, so it is soon postponed, and in the end set aside.
func (s *sender) retry(ctx context.Context, notices []notice, f *failure) error {
	pause, setAside := s.policy.initialWait, 0
	for _, n := range notices {
		switch tries := n.item.Attempts; {
		case f.down || tries <= maxBlockingAttempts:
			pause = max(pause, s.policy.backOff(tries, s.policy.maxPause))
		case tries < minAttempts || time.Since(n.Time) < s.policy.maxAge:
			n.item.Postpone(max(f.retryAfter, s.policy.backOff(tries, s.policy.maxDelay)))
		default:
			if err := s.setAside(ctx, n, f); err != nil {
				return err
			}
			setAside++
		}
	}
	if err := s.outbox.Pause(ctx, max(pause, f.retryAfter)); err != nil {
		return err
	}
	return s.report(ctx, f, setAside)
}

func (s *sender) setAside(ctx context.Context, n notice, f *failure) error {
	_, err := s.notifier.Log.Append(ctx, events.Server, func(*lifecycle.State) (events.Data, error) {
		return &events.MessageSetAside{Worker: role, Position: n.Position, Reason: s.Name + ": " + f.Error()}, nil
	})
	if err == nil {
		n.item.Done()
	}
	return err
}

// attemptTimeout bounds one attempt to send.
const attemptTimeout = 15 * time.Second

// failure is why an attempt failed. It is put in our own words, since those of
// a library or a receiver can quote the address, which may be a secret.
type failure struct {
	reason string
	// status is that of an HTTP answer.
	status int
	// down says that the receiver takes nothing now, so the message is not at fault.
	down bool
	// unanswered says that the receiver may have taken the message after all.
	unanswered bool
	retryAfter time.Duration
}

func (f *failure) Error() string { return f.reason }

// noAnswer explains an error from the network.
func noAnswer(err error) *failure {
	op, _ := errors.AsType[*net.OpError](err)
	timeout, _ := errors.AsType[net.Error](err)
	switch {
	case errors.As(err, new(*net.DNSError)):
		return &failure{reason: "its host name was not found; check the address", down: true}
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return &failure{reason: "its TLS certificate is not trusted, has expired or names another host", down: true}
	case errors.As(err, new(tls.RecordHeaderError)), errors.Is(err, http.ErrSchemeMismatch):
		return &failure{reason: "it does not speak TLS; check the address's scheme and port", down: true}
	case errors.Is(err, syscall.ECONNREFUSED):
		return &failure{reason: "the connection was refused; check that the receiver is running", down: true}
	case op != nil && (op.Op == "dial" || op.Op == "proxyconnect"):
		return &failure{reason: "it cannot be reached; check the address and the network", down: true}
	case timeout != nil && timeout.Timeout():
		return &failure{reason: "it gave no answer in time", unanswered: true}
	}
	return &failure{reason: "the connection ended without an answer", unanswered: true}
}
