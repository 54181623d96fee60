package author

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/skillbus/skillbus/events"
	"github.com/skillbus/skillbus/pkg/api"
	"github.com/skillbus/skillbus/services/author/gitrepo"
	"github.com/skillbus/skillbus/services/internal/bus"
	"github.com/skillbus/skillbus/services/internal/bus/worker"
	"github.com/skillbus/skillbus/services/internal/lifecycle"
	"github.com/skillbus/skillbus/services/internal/store"
)

const (
	// lookTimeout is under bus.PullTimeout, so that a command hears how the look ended.
	lookTimeout = 20 * time.Second
	pullTimeout = 10 * time.Minute
	// heldInterval is how soon the sources are polled once a hold has ended.
	heldInterval = 100 * time.Millisecond
	// maxPulls is how many commits a process holds in memory at once.
	maxPulls = 3
)

// Sources is how a process polls.
type Sources struct {
	Access   *gitrepo.Access
	Interval time.Duration
	// FileRoots are the folders that a file URL may name, on a server that other
	// machines can reach.
	FileRoots []string
}

// poller is the author's second feed. Every author polls every source, and the
// rules see to it that each commit makes its drafts once.
type poller struct {
	author
	Sources
	// asked takes the polls that a command waits for.
	asked chan askedPoll
	// stopped is closed when run ends.
	stopped chan struct{}
	slots   chan struct{}
	// polling holds the scopes in a scheduled poll. pulling holds each lifecycle.Pull
	// that this process is working on, and overLimit the last of each scope that cost too much.
	polling, pulling, overLimit sync.Map
}

type askedPoll struct {
	bus.Pull
	looked chan<- error
}

// RegisterSources adds the commands about sources to r, and the loop that polls them.
func RegisterSources(r *worker.Router, archives *store.Archives, sources Sources) {
	p := &poller{
		author: author{log: r.Log, archives: archives}, Sources: sources,
		asked: make(chan askedPoll), stopped: make(chan struct{}), slots: make(chan struct{}, maxPulls),
	}
	r.Go(p.run)
	r.Schedule(p.confirmations())
	worker.Serve(r, bus.AddSourceCommand, p.addSource)
	worker.Serve(r, bus.PullSourceCommand, p.pullSource)
	worker.Serve(r, bus.RemoveSourceCommand, p.removeSource)
}

func (p *poller) run(ctx context.Context) error {
	var polls sync.WaitGroup
	defer polls.Wait()
	defer close(p.stopped)
	for due := time.After(0); ; {
		select {
		case <-ctx.Done():
			return nil
		case asked := <-p.asked:
			polls.Go(func() { p.poll(ctx, asked.Pull, asked.looked) })
		case <-due:
			var scopes []string
			p.log.View(func(s *lifecycle.State) {
				// What is pushed before the first look after a hold waits for a person.
				due = time.After(heldInterval)
				if s.Held() == nil {
					due, scopes = time.After(p.Interval), s.SourceScopes()
				}
			})
			for _, scope := range scopes {
				if _, busy := p.polling.LoadOrStore(scope, true); !busy {
					polls.Go(func() {
						defer p.polling.Delete(scope)
						p.poll(ctx, bus.Pull{Scope: scope}, nil)
					})
				}
			}
		}
	}
}

var errStopping = api.Refuse(api.Unavailable, "the author is stopping; try again in a moment")

// pollNow returns once a poll has recorded the commit to pull or its failure, or
// has found nothing to do.
func (p *poller) pollNow(c bus.Pull) error {
	looked := make(chan error, 1)
	select {
	case p.asked <- askedPoll{c, looked}:
		return <-looked
	case <-p.stopped:
		return errStopping
	}
}

// poll brings a scope into line with its repository. If someone asked for it,
// looked gets one answer.
func (p *poller) poll(ctx context.Context, c bus.Pull, looked chan<- error) {
	for {
		job := &pull{poller: p, Pull: lifecycle.Pull{Scope: c.Scope}, retry: c.Retry, looked: looked}
		err := job.run(ctx)
		switch {
		case ctx.Err() != nil:
			err = errStopping
		case errors.Is(err, lifecycle.ErrOvertaken) && !job.begun:
			continue // What the repository said may be older than what another worker heard.
		case errors.Is(err, lifecycle.ErrOvertaken):
			err = nil
		case err != nil:
			err = p.recordFailure(ctx, job, err)
		}
		job.answer(err)
		return
	}
}

func (p *poller) recordFailure(ctx context.Context, job *pull, cause error) error {
	if errors.Is(cause, gitrepo.ErrOverLimit) {
		p.overLimit.Store(job.Scope, job.Pull)
	}
	failed, err := p.log.Append(ctx, events.Server, func(s *lifecycle.State) (events.Data, error) {
		return s.FailPull(job.Pull, cause.Error(), job.retry)
	})
	if errors.Is(err, lifecycle.ErrOvertaken) {
		return nil
	}
	if failed != nil {
		slog.WarnContext(ctx, "a source cannot be pulled", "source", job.Scope, "error", cause)
	}
	return err
}
