// Package runner wakes an agent. For each trigger it claims the run, unpacks
// the approved version, starts a command, and reports how that ended.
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
	longestTimeout = 24 * time.Hour
	// reportTime is how much longer than its timeout a claim lasts, so that the
	// command can be ended and its output sent.
	reportTime = 30 * time.Second
	// rest keeps a runner whose claims are all refused from spinning.
	rest = 100 * time.Millisecond
	// pollTime is more than the client waits for the server's answer.
	pollTime = 4 * time.Minute
)

// Runner carries out one agent's runs. Any number may share them.
type Runner struct {
	Client *client.Client
	// Command is started as it is, without a shell, but for DirPlaceholder.
	Command []string
	// Env is the command's environment, to which the run's variables are added.
	Env      []string
	Timeout  time.Duration
	Parallel int
	// Report hears of each run as it starts, and with its output as it ends.
	Report func(run api.Run, output []byte)
	// Watchdog, if set, is told of each step and the most that it should take.
	Watchdog func(limit time.Duration) (done func())
}

// Check finds the faults that would fail every run.
func (r *Runner) Check() error {
	switch {
	case len(r.Command) == 0:
		return errors.New("there is no command to start; give one, such as claude -p")
	case r.Timeout <= 0 || r.Timeout > longestTimeout:
		return fmt.Errorf("the timeout must be above 0 and at most 24h, not %v", r.Timeout)
	case r.Parallel < 1:
		return fmt.Errorf("the limit on parallel runs must be 1 or more, not %d", r.Parallel)
	}
	if _, err := exec.LookPath(r.Command[0]); err != nil {
		return fmt.Errorf("%w; give the path of a program, and its arguments as separate words", err)
	}
	return nil
}

// Run works until ctx ends, and then returns nil once its commands have ended.
// It outlasts a server that is away, but not a token that is refused.
func (r *Runner) Run(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	places := make(chan struct{}, r.Parallel)
	for wait := false; ; wait = true {
		offers, err := persist(ctx, func() ([]api.Run, error) {
			defer r.step(pollTime)()
			return r.Client.Offers(ctx, wait)
		})
		if ctx.Err() != nil {
			return nil //nolint:nilerr // being stopped is how a runner ends
		} else if err != nil {
			return err
		}
		pause := rest
		for _, offer := range offers {
			select {
			case places <- struct{}{}:
			case <-ctx.Done():
				return nil
			}
			run, err := r.claim(ctx, offer)
			if err != nil {
				<-places
				continue
			}
			pause = 0
			running.Go(func() {
				defer func() { <-places }()
				defer r.step(r.Timeout + 2*reportTime)()
				r.carryOut(ctx, run)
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

// claim takes a new name for each offer. Only a repeat of a claim whose answer
// was lost may then succeed twice, never an offer that was seen twice.
func (r *Runner) claim(ctx context.Context, offer api.Run) (api.Run, error) {
	if err := ctx.Err(); err != nil {
		return api.Run{}, err
	}
	host, _ := os.Hostname()
	claim := api.Claim{
		Runner:  fmt.Sprintf("%.64s/%d/%.8s", host, os.Getpid(), rand.Text()),
		Seconds: int((r.Timeout + reportTime).Seconds()),
	}
	// A claim that is on its way when the runner stops must still be closed.
	ctx, cancel := linger(ctx)
	defer cancel()
	return persist(ctx, func() (api.Run, error) { return r.Client.Claim(ctx, offer, claim) })
}

// persist repeats a request until the server has answered it or ctx ends.
func persist[Answer any](ctx context.Context, ask func() (Answer, error)) (Answer, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: rest, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: time.Second}
	var warning sync.Once
	return backoff.Retry(ctx, func() (Answer, error) {
		answer, err := ask()
		if api.IsRefused(err) {
			return answer, backoff.Permanent(err)
		}
		return answer, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, _ time.Duration) {
		warning.Do(func() { slog.WarnContext(ctx, "the runner is waiting for the server", "error", err) })
	}))
}

// linger returns a context that ends a few seconds after ctx does.
func linger(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, func() { time.AfterFunc(5*time.Second, cancel) })
	return lingering, func() {
		release()
		cancel()
	}
}
