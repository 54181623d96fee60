// Package daemon holds the long-running parts that skillbus serve shares with
// sync --watch, submit --watch and run.
package daemon

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// StopTimeout is how long the parts that act as an agent have to stop.
const StopTimeout = 10 * time.Second

// Group is a set of goroutines that stop together.
type Group struct {
	ctx    context.Context
	cancel context.CancelFunc
	group  errgroup.Group
	// stopServer is called when one of them fails.
	stopServer context.CancelFunc
}

// NewGroup returns a group that calls stopServer when one of its parts fails.
func NewGroup(stopServer context.CancelFunc) *Group {
	ctx, cancel := context.WithCancel(context.Background())
	return &Group{ctx: ctx, cancel: cancel, stopServer: stopServer}
}

// Go runs a part, which must return nil once its context ends.
func (g *Group) Go(part func(context.Context) error) {
	g.group.Go(func() error {
		err := part(g.ctx)
		if err != nil {
			g.stopServer()
		}
		return err
	})
}

// Stop waits for the parts to stop, but not for one that is stuck.
func (g *Group) Stop(timeout time.Duration) error {
	g.cancel()
	ended := make(chan error, 1)
	go func() { ended <- g.group.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(timeout):
		return fmt.Errorf("stopped without a part that was still busy after %v; what it had begun is taken up at the next start", timeout)
	}
}

// Run runs a command that goes on until it is stopped, and bounds the time
// that stopping takes.
func Run(ctx context.Context, part func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	g := NewGroup(stop)
	g.Go(func(ctx context.Context) error {
		defer stop()
		return part(ctx)
	})
	<-ctx.Done()
	return g.Stop(StopTimeout)
}

// Context ends once Stop has been called.
func (g *Group) Context() context.Context { return g.ctx }
