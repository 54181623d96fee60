package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/client"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/telemetry"
	"github.com/skillbus/skillbus/services/skillbus/term"
)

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

// keepRunning starts a part again a while after each failure.
func keepRunning(ctx context.Context, name string, part func() error) {
	const retryAfter = time.Minute
	for err := part(); err != nil && ctx.Err() == nil; err = part() {
		failed := time.Now()
		showFailure(ctx, name, err, func() bool { return time.Since(failed) > retryAfter })
	}
}
