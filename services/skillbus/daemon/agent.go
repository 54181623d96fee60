package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/agent/folder"
	"github.com/skillbus/skillbus/services/agent/runner"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/datadir"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

// Agent is this machine's agent, for which serve or the service keeps sync and a
// runner going. They use the HTTP API with its token, and have no more rights than it.
type Agent struct {
	URL  string
	Data datadir.Dir
	// Token reads the token afresh. TokenProblem says that it does not work, and
	// how to replace it.
	Token        func() string
	TokenProblem string
	// Runner has the settings of its runs. Each part adds the client and the command.
	Runner runner.Runner
}

// WithToken runs a part with the agent's token. While that does not work, the part
// shows as failing and waits for another, or for a paused one to resume.
func (a Agent) WithToken(ctx context.Context, name, what string, part func(context.Context, *client.Client) error) error {
	return a.withToken(ctx, name, what, func(token string) error { return part(ctx, client.New(a.URL, token)) })
}

func (a Agent) withToken(ctx context.Context, name, what string, part func(token string) error) error {
	for ctx.Err() == nil {
		token := a.Token()
		err := part(token)
		if err == nil {
			return nil
		}
		if api.CodeOf(err) != api.Unauthenticated {
			return fmt.Errorf("%s: %w", what, err)
		}
		problem, hasResumed := a.TokenProblem, func() bool { return false }
		if api.IsPaused(err) {
			problem, hasResumed = term.Line(err.Error()), pauseEnded(ctx, client.New(a.URL, token))
		}
		showFailure(ctx, name, fmt.Errorf("%s waits: %s", what, problem), func() bool {
			now := a.Token()
			return now != token && now != "" || hasResumed()
		})
	}
	return nil
}

// RunAs is Run for a command in the foreground that uses c's token. It waits while that
// is paused, and ends if it is revoked.
func RunAs(ctx context.Context, c *client.Client, name string, part func(context.Context) error) error {
	return Run(ctx, func(ctx context.Context) error {
		for ctx.Err() == nil {
			err := part(ctx)
			if !api.IsPaused(err) {
				return err
			}
			showFailure(ctx, name, fmt.Errorf("%s waits: %s", name, term.Line(err.Error())), pauseEnded(ctx, c))
		}
		return nil
	})
}

// pausedInterval is how often a paused token is tried.
const pausedInterval = 5 * time.Second

// pauseEnded returns a check of whether c's token works again, or has been revoked.
func pauseEnded(ctx context.Context, c *client.Client) func() bool {
	asked := time.Now()
	return func() bool {
		if time.Since(asked) < pausedInterval {
			return false
		}
		ctx, cancel := context.WithTimeout(ctx, pausedInterval)
		defer cancel()
		_, err := c.Me(ctx)
		asked = time.Now()
		return err == nil || api.CodeOf(err) == api.Unauthenticated && !api.IsPaused(err)
	}
}

// showFailure tells the log, skillbus status and the pages that a part is failing,
// until it is resolved or ctx ends.
func showFailure(ctx context.Context, part string, problem error, resolved func() bool) {
	slog.Error(problem.Error())
	task := telemetry.StartTask(part, telemetry.StuckAfter)
	defer task.End(nil)
	for {
		task.Report(problem)
		if !bus.Sleep(ctx, time.Second) || resolved() {
			return
		}
	}
}

// WakeCommand splits a wake command, and checks that it can be started.
func (a Agent) WakeCommand(wake string) (command []string, err error) {
	r := a.Runner
	if r.Command, err = SplitCommand(wake, r.Env); err != nil {
		return nil, err
	}
	if err := r.Check(); err != nil {
		return nil, fmt.Errorf("--wake: %w", err)
	}
	return r.Command, nil
}

// Wake carries out the agent's runs, each with the command that commandFor returns.
func (a Agent) Wake(ctx context.Context, commandFor func(api.Run) ([]string, error)) error {
	r := a.Runner
	r.CommandFor = commandFor
	r.Watchdog = func(limit time.Duration) func() {
		task := telemetry.StartTask("runner", limit)
		return func() { task.End(nil) }
	}
	return a.withToken(ctx, "runner", "the runner", func(token string) error {
		r.Client, r.Env = client.New(a.URL, token), append(slices.Clone(a.Runner.Env), "SKILLBUS_TOKEN="+token)
		return r.Run(ctx)
	})
}

// LogChange logs a failure as an error, since a service keeps standard error alone.
func LogChange(change folder.Change) {
	if change.Kind == folder.Failed {
		slog.Error("a skill could not be brought up to date", "folder", change.Path, "error", change.Err)
	} else {
		term.Log(term.Line(change.String()))
	}
}
