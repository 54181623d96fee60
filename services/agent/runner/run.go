package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/pkg/skill"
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
	err := r.execute(ctx, run, &printed)
	end := api.Ending{Runner: run.Runner, Outcome: events.Succeeded, Output: printed.bytes()}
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

// execute unpacks the version into a folder of this run's own, so that what
// runs is what was approved, whatever has become of any installed copy.
func (r *Runner) execute(ctx context.Context, run api.Run, printed io.Writer) error {
	bundle, err := retry(ctx, func() (*skill.Bundle, error) { return r.Client.Download(ctx, run.Skill, run.Digest) })
	if err != nil {
		return err
	}
	temp, err := os.MkdirTemp("", "skillbus-run-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	_, bare := skill.SplitName(run.Skill)
	dir := filepath.Join(temp, bare)
	if err := bundle.Write(dir); err != nil {
		return err
	}

	command := r.Command
	if r.CommandFor != nil {
		if command, err = r.CommandFor(run); err != nil {
			return err
		}
	}
	args := slices.Clone(command[1:])
	for i, arg := range args {
		args[i] = strings.ReplaceAll(arg, DirPlaceholder, dir)
	}
	cmd := exec.CommandContext(ctx, command[0], args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt(run, bundle, dir)), printed, printed
	cmd.Env = append(slices.Clone(r.Env),
		"SKILLBUS_URL="+r.Client.URL(), "SKILLBUS_SKILL="+run.Skill, "SKILLBUS_SKILL_DIR="+dir,
		"SKILLBUS_DIGEST="+run.Digest, "SKILLBUS_RUN="+run.ID, "SKILLBUS_SCHEDULED_FOR="+run.ScheduledFor.Format(time.RFC3339))
	// The delay lets a command that is asked to end tidy up before it is killed.
	cmd.WaitDelay = 2 * time.Second
	if err = runAsGroup(cmd); errors.Is(err, exec.ErrWaitDelay) {
		return nil // The command succeeded, and left a child holding its output.
	} else if errors.As(err, new(*exec.ExitError)) {
		return fmt.Errorf("the command ended with %w", err)
	}
	return err
}

// mention matches an @ that starts a word. Agents read "@path" in a prompt as
// an order to attach that file, which no hook gets to see.
var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[\s\v\pZ\x{FEFF}。、？！])@`) })

// prompt starts with words of our own, so that a skill's first line cannot be
// taken for one of the agent's commands.
func prompt(run api.Run, bundle *skill.Bundle, dir string) string {
	why := "Its owner asked for a run"
	if run.Cron != "" {
		why = "It came due"
	}
	file, _ := bundle.SkillFile()
	return fmt.Sprintf(`Run the skill %s now. %s at %s.
Nobody is there to answer questions; your owner will read what you print.
The skill's files are in %s, and this is its SKILL.md:

%s`, run.Skill, why, run.ScheduledFor.Local().Format(time.RFC3339), dir, mention().ReplaceAllString(skill.Text(file.Data), `$1\@`))
}
