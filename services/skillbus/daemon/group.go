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
func (st *Group) Go(part func(context.Context) error) {
	st.group.Go(func() error {
		err := part(st.ctx)
		if err != nil {
			st.stopServer()
		}
		return err
	})
}

// Stop waits for the parts to stop, but not for one that is stuck.
func (st *Group) Stop(timeout time.Duration) error {
	st.cancel()
	ended := make(chan error, 1)
	go func() { ended <- st.group.Wait() }()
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
	st := NewGroup(stop)
	st.Go(func(ctx context.Context) error {
		defer stop()
		return part(ctx)
	})
	<-ctx.Done()
	return st.Stop(StopTimeout)
}

// Done is closed once Stop has been called.
func (st *Group) Done() <-chan struct{} { return st.ctx.Done() }
