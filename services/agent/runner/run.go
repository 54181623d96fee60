package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
)

// DirPlaceholder in an argument stands for the folder that holds the skill.
const DirPlaceholder = "{skill_dir}"

// stopCause is why a command was ended before its time.
type stopCause struct {
	outcome events.Outcome
	detail  string
}

func (h stopCause) Error() string { return h.detail }

func (r *Runner) runAndReport(ctx context.Context, run api.Run) {
	r.Report(run, nil)
	end := r.attempt(ctx, run)
	ctx, cancel := withGracePeriod(ctx)
	defer cancel()
	finished, err := retry(ctx, func() (api.Run, error) { return r.Client.Finish(ctx, run, end) })
	if err != nil {
		slog.WarnContext(ctx, "the end of a run was not recorded", "skill", run.Skill, "outcome", end.Outcome, "error", err)
		return
	}
	r.Report(finished, end.Output)
}

func (r *Runner) attempt(ctx context.Context, run api.Run) api.Ending {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, stopCause{events.TimedOut, fmt.Sprintf("the command was still running after %v", r.Timeout)})
	defer cancel()
	go func() { stop(r.watch(ctx, run)) }()

	var printed output
	j := job{Runner: r, run: run, printed: &masker{to: &printed}}
	err := j.execute(ctx)
	j.printed.flush()
	if errors.As(err, new(stopCause)) {
		stop(err)
	}
	end := api.Ending{Runner: run.Runner, Outcome: events.Succeeded, Output: printed.bytes(), Reach: j.reach()}
	switch h, halted := errors.AsType[stopCause](context.Cause(ctx)); {
	case err == nil:
	case halted:
		end.Outcome, end.Detail = h.outcome, h.detail
	case ctx.Err() != nil:
		end.Outcome, end.Detail = events.Interrupted, "the runner was stopped"
	default:
		end.Outcome, end.Detail = events.Failed, err.Error()
	}
	return end
}

// watch returns once the run must not go on, or ctx ends.
func (r *Runner) watch(ctx context.Context, run api.Run) error {
	for {
		now, err := retry(ctx, func() (api.Run, error) { return r.Client.AwaitRun(ctx, run) })
		if err != nil {
			return stopCause{events.Stopped, err.Error()}
		} else if now.Status != api.RunRunning {
			return stopCause{events.Stopped, now.Detail}
		}
		time.Sleep(pollInterval)
	}
}
