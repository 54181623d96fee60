package author

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
	"github.com/skillbus/skillbus/services/internal/telemetry"
)

// pull is one attempt at a poll.
type pull struct {
	*poller
	lifecycle.Pull
	retry bool
	// looked is nil once it has had its answer.
	looked chan<- error
	// begun says that the log has taken Commit as the one to pull.
	begun bool
	// cancel ends the one context that a connection has for the look and the fetch.
	cancel context.CancelCauseFunc
}

func (p *pull) cancelAfter(timeout time.Duration, what string) *time.Timer {
	return time.AfterFunc(timeout, func() { p.cancel(fmt.Errorf("%s within %v", what, timeout)) })
}

func (p *pull) answer(err error) {
	if p.looked != nil {
		p.looked <- err
		p.looked = nil
	}
}

func (p *pull) run(ctx context.Context) (err error) {
	defer recoverTo(&err)
	ctx, p.cancel = context.WithCancelCause(ctx)
	defer p.cancel(nil)
	src, err := store.Read(ctx, p.log, p.source)
	if err != nil || src == nil {
		return err
	}
	p.Position = src.Pull
	timer := p.cancelAfter(lookTimeout, "the repository's server did not answer")
	// No timeout ends a read of a disk that hangs.
	task := telemetry.StartTask("look at the source "+p.Scope, telemetry.SlowStuckAfter)
	head, err := p.Access.Look(ctx, src.URL, src.Ref)
	task.End(nil)
	timer.Stop()
	if err != nil {
		return err
	}
	defer head.Close()
	p.Commit = head.Commit
	if src, err = p.begin(ctx); err != nil {
		return err
	}
	if src.Pulling == "" {
		// The commit has been pulled, so at most there is a failure to end.
		return p.finish(ctx, src.Skills, src.Problems, src.ProblemCount)
	}
	p.answer(nil)
	return p.fetch(ctx, head, cmp.Or(src.Path, "."))
}

// fetch pulls the commit, unless this process is at it or knows that it costs too much.
func (p *pull) fetch(ctx context.Context, head *gitrepo.Head, top string) error {
	if costly, _ := p.overLimit.Load(p.Scope); costly == p.Pull {
		return nil
	}
	if _, busy := p.pulling.LoadOrStore(p.Pull, true); busy {
		return nil
	}
	defer p.pulling.Delete(p.Pull)
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer p.cancelAfter(pullTimeout, "the pull did not finish").Stop()
	defer telemetry.StartTask("pull of the source "+p.Scope, pullTimeout+telemetry.SlowStuckAfter).End(nil)
	tree, err := head.Fetch(ctx)
	if err == nil {
		err = p.apply(ctx, tree, top)
	}
	return cmp.Or(context.Cause(ctx), err)
}

// source returns a copy of the source, or nil if it is gone or the gate is held.
func (p *pull) source(s *lifecycle.State) (*lifecycle.Source, error) {
	if src := s.Source(p.Scope); src != nil && s.Held() == nil {
		return new(*src), nil
	}
	return nil, nil
}

// begin makes p.Commit the one to pull, or joins the pull of it.
func (p *pull) begin(ctx context.Context) (*lifecycle.Source, error) {
	_, err := p.log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) { return s.BeginPull(p.Pull, p.retry) })
	if err != nil {
		return nil, err
	}
	src, _ := store.Peek(p.log, p.source)
	if src == nil || cmp.Or(src.Pulling, src.Commit) != p.Commit {
		return nil, lifecycle.ErrOvertaken
	}
	p.Position, p.begun = src.Pull, true
	return src, nil
}

func (p *pull) finish(ctx context.Context, skills int, problems []events.SourceProblem, problemCount int) error {
	_, err := p.log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) {
		return s.FinishPull(p.Pull, skills, problems, problemCount)
	})
	return err
}

// recoverTo keeps a repository that trips a parser from stopping the server, at
// every start.
func recoverTo(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("reading the repository failed: %v", fault)
	}
}
