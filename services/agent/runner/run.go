package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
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

func (c stopCause) Error() string { return c.detail }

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
	switch cause, wasStopped := errors.AsType[stopCause](context.Cause(ctx)); {
	case err == nil:
	case wasStopped:
		end.Outcome, end.Detail = cause.outcome, cause.detail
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

const (
	headSize = api.MaxOutput / 4
	// tailSize leaves room for the line that says what was left out.
	tailSize = api.MaxOutput - headSize - 64
)

// output keeps the start and the end of what a command prints.
type output struct {
	head, tail []byte
	total      int64
}

func (o *output) Write(p []byte) (int, error) {
	o.total += int64(len(p))
	n := min(len(p), headSize-len(o.head))
	o.head, o.tail = append(o.head, p[:n]...), append(o.tail, p[n:]...)
	if len(o.tail) > 2*tailSize {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-tailSize:]...)
	}
	return len(p), nil
}

func (o *output) bytes() []byte {
	if o.total <= api.MaxOutput {
		return slices.Concat(o.head, o.tail)
	}
	gap := fmt.Appendf(nil, "\n[%d bytes left out]\n", o.total-headSize-tailSize)
	return slices.Concat(o.head, gap, o.tail[len(o.tail)-tailSize:])
}
