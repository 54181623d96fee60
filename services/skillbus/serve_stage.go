package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// The time that each stage has to stop. Together they stay under the minute
// after which the shipped deployments kill a process.
const (
	agentStopTimeout   = 10 * time.Second
	doorsStopTimeout   = drainTime + time.Second
	workersStopTimeout = 15 * time.Second
	// stopTimeout also covers closing the store and flushing traces.
	stopTimeout = 55 * time.Second
)

// stage is a set of goroutines that stop together.
type stage struct {
	ctx    context.Context
	cancel context.CancelFunc
	group  errgroup.Group
	// stopServer is called when one of them fails.
	stopServer context.CancelFunc
}

func newStage(stopServer context.CancelFunc) *stage {
	ctx, cancel := context.WithCancel(context.Background())
	return &stage{ctx: ctx, cancel: cancel, stopServer: stopServer}
}

// start runs a part, which must return nil once its context ends.
func (st *stage) start(part func(context.Context) error) {
	st.group.Go(func() error {
		err := part(st.ctx)
		if err != nil {
			st.stopServer()
		}
		return err
	})
}

// end waits for the parts to stop, but not for one that is stuck.
func (st *stage) end(timeout time.Duration) error {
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

// watch runs a command that goes on until it is stopped, and bounds the time
// that stopping takes.
func watch(ctx context.Context, part func(context.Context) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	st := newStage(stop)
	st.start(func(ctx context.Context) error {
		defer stop()
		return part(ctx)
	})
	<-ctx.Done()
	return st.end(agentStopTimeout)
}
