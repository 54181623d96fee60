// Package runner wakes an agent. For each trigger it claims the run, unpacks
// the approved version, starts a command in a sandbox that holds it to its grant,
// and reports how that ended.
package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
)

// The defaults of the commands that start a Runner.
const (
	DefaultTimeout  = 30 * time.Minute
	DefaultParallel = 4
)

const (
	maxTimeout = 24 * time.Hour
	// reportTimeout is how much longer than its timeout a claim lasts, so that the
	// command can be ended and its output sent.
	reportTimeout = 30 * time.Second
	// pollInterval keeps a runner whose claims are all refused from spinning.
	pollInterval = 100 * time.Millisecond
	// pollTimeout is the watchdog's limit for a poll. It exceeds the client's timeout.
	pollTimeout = 4 * time.Minute
)

// Runner carries out one agent's runs. Any number may share them.
type Runner struct {
	Client *client.Client
	// Command returns a run's command, which is started as it is, without a shell,
	// but for DirPlaceholder.
	Command func(api.Run) ([]string, error)
	// Env is where allowed and granted variables are looked up if they are no stored
	// secrets. Without a sandbox, the command gets all of it.
	Env    []string
	Access Access
	// Data is the data folder. It holds the secrets, the consent and the skills'
	// working folders.
	Data string
	// Protected lists more paths that no grant opens, beside those of skillbus and
	// the agents in the home.
	Protected func() ([]string, error)
	// NeedsConsent is set unless the owner of the server is this machine's user.
	NeedsConsent bool
	Timeout      time.Duration
	Parallel     int
	// Report is called when a run starts, and again with its output when it ends.
	Report func(run api.Run, output []byte)
	// Watchdog, if set, is told of each step and the most that it should take.
	Watchdog func(limit time.Duration) (done func())
}

// Check finds the faults that would fail every run of a command.
func (r *Runner) Check(command []string) error {
	switch {
	case len(command) == 0:
		return errors.New("there is no command to start; give one, such as claude -p")
	case r.Timeout <= 0 || r.Timeout > maxTimeout:
		return fmt.Errorf("the timeout must be above 0 and at most 24h, not %v", r.Timeout)
	case r.Parallel < 1:
		return fmt.Errorf("the limit on parallel runs must be 1 or more, not %d", r.Parallel)
	}
	if _, err := exec.LookPath(command[0]); err != nil {
		return fmt.Errorf("%w; give the path of a program, and its arguments as separate words", err)
	}
	return r.Access.Check(r.Data)
}

// Run works until ctx ends, and then returns nil once its commands have ended.
// It retries while the server is unreachable, and fails if the token is refused or
// the sandbox does not work.
func (r *Runner) Run(ctx context.Context) error {
	if err := r.Access.CheckSandbox(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, r.Parallel)
	for wait := false; ; wait = true {
		offers, err := retry(ctx, func() ([]api.Run, error) {
			defer r.step(pollTimeout)()
			return r.Client.Offers(ctx, wait)
		})
		if ctx.Err() != nil {
			return nil //nolint:nilerr // being stopped is how a runner ends
		} else if err != nil {
			return err
		}
		pause := pollInterval
		for _, offer := range offers {
			select {
			case slots <- struct{}{}:
			case <-ctx.Done():
				return nil
			}
			run, err := r.claim(ctx, offer)
			if err != nil {
				<-slots
				continue
			}
			pause = 0
			running.Go(func() {
				defer func() { <-slots }()
				defer r.step(r.Timeout + 2*reportTimeout)()
				r.runAndReport(ctx, run)
			})
		}
		time.Sleep(pause)
	}
}

func (r *Runner) step(limit time.Duration) (done func()) {
	if r.Watchdog == nil {
		return func() {}
	}
	return r.Watchdog(limit)
}

// claim uses a new runner name for each offer. A retry after a lost response then
// succeeds, while a second claim of an offer that was listed twice is refused.
func (r *Runner) claim(ctx context.Context, offer api.Run) (api.Run, error) {
	if err := ctx.Err(); err != nil {
		return api.Run{}, err
	}
	host, _ := os.Hostname()
	claim := api.Claim{
		Runner:    fmt.Sprintf("%.64s/%d/%.8s", host, os.Getpid(), rand.Text()),
		Seconds:   int((r.Timeout + reportTimeout).Seconds()),
		Sandboxed: !r.Access.NoSandbox,
	}
	// A claim in flight at shutdown must complete, so that its run can be finished.
	ctx, cancel := withGracePeriod(ctx)
	defer cancel()
	return retry(ctx, func() (api.Run, error) { return r.Client.Claim(ctx, offer, claim) })
}

// retry repeats a request until the server has answered it or ctx ends.
func retry[Answer any](ctx context.Context, request func() (Answer, error)) (Answer, error) {
	delays := &backoff.ExponentialBackOff{InitialInterval: pollInterval, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Second}
	var warning sync.Once
	return backoff.Retry(ctx, func() (Answer, error) {
		answer, err := request()
		if api.IsRefused(err) {
			return answer, backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(delays), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		warning.Do(func() { slog.WarnContext(ctx, "the runner is waiting for the server", "error", err) })
	}))
}

// withGracePeriod returns a context that ends a few seconds after ctx does.
func withGracePeriod(ctx context.Context) (context.Context, context.CancelFunc) {
	graceCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, cancel) })
	return graceCtx, func() {
		release()
		cancel()
	}
}
