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

// pace is a courier's timing.
type pace struct {
	// firstWait doubles with each try, up to longestPause for the destination
	// and longestDelay for a message that has stepped aside.
	firstWait, longestPause, longestDelay time.Duration
	// patience is the age at which a message that is still refused is set aside.
	patience time.Duration
	// A lone event waits a blink for company. A burst is over after a lull, or
	// after longestBurst.
	blink, lull, longestBurst time.Duration
}

var usualPace = pace{
	firstWait: time.Second, longestPause: time.Minute, longestDelay: 10 * time.Minute, patience: 72 * time.Hour,
	blink: 100 * time.Millisecond, lull: 2 * time.Second, longestBurst: time.Minute,
}

const (
	// triesInLine is how often a refused message holds up those behind it.
	triesInLine = 3
	// fewestTries keeps a message that is old after an outage from being set
	// aside at its first refusal.
	fewestTries = 10
)

func (p pace) backOff(tries int, longest time.Duration) time.Duration {
	return min(p.firstWait<<min(tries-1, 20), longest)
}

// retry decides when the events of a failed message go again. While the
// receiver is down, everything waits, for as long as it takes. A refusal may be
// about this message alone, so that soon steps aside, and in the end is given up.
func (c *courier) retry(ctx context.Context, news []notice, f *failure) error {
	pause, setAside := c.pace.firstWait, 0
	for _, n := range news {
		switch tries := n.item.Tries; {
		case f.down || tries <= triesInLine:
			pause = max(pause, c.pace.backOff(tries, c.pace.longestPause))
		case tries < fewestTries || time.Since(n.Time) < c.pace.patience:
			n.item.Postpone(max(f.retryAfter, c.pace.backOff(tries, c.pace.longestDelay)))
		default:
			if err := c.setAside(ctx, n, f); err != nil {
				return err
			}
			setAside++
		}
	}
	if err := c.box.Pause(ctx, max(pause, f.retryAfter)); err != nil {
		return err
	}
	return c.report(ctx, f, setAside)
}

func (c *courier) setAside(ctx context.Context, n notice, f *failure) error {
	_, err := c.notifier.Log.Append(ctx, events.Server, func(*lifecycle.State) (events.Data, error) {
		return &events.MessageSetAside{Worker: role, Position: n.Position, Reason: c.Name + ": " + f.Error()}, nil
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
