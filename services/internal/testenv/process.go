package testenv

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// Process is a Server's, or a member of a Cluster. Only Kill is safe for
// concurrent use.
type Process struct {
	Name string
	// URL is where it serves /healthz, and a gateway the API.
	URL string
	// Args and Env may be changed before a restart.
	Args, Env []string

	binary, log string
	cmd         *exec.Cmd
	exited      chan struct{}
	// ended says that Kill or Stop was called since the last start.
	ended   atomic.Bool
	crashed bool
}

// Start starts the process, again after Kill or Stop, without waiting for it.
func (p *Process) Start() error {
	log, err := os.OpenFile(p.log, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, exited := exec.Command(p.binary, p.Args...), make(chan struct{})
	cmd.Env = environment(p.Env)
	cmd.Stdout, cmd.Stderr = log, log
	KillOnExit(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	p.crashed = p.Crashed()
	p.cmd, p.exited = cmd, exited
	p.ended.Store(false)
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return nil
}

// Ready waits until /healthz answers 200.
func (p *Process) Ready(ctx context.Context) error {
	probe := http.Client{Timeout: time.Second}
	for {
		if res, err := probe.Get(p.URL + "/healthz"); err == nil && res.Body.Close() == nil && res.StatusCode == http.StatusOK {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("%s stopped:\n%s", p.Name, p.Output())
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w", p.Name, ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Running reports whether the process has started and not ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Crashed reports whether the process has ever ended without Kill or Stop.
func (p *Process) Crashed() bool { return p.crashed || p.cmd != nil && !p.ended.Load() && !p.Running() }

// Kill ends the process as kill -9 does.
func (p *Process) Kill() {
	if p.Running() {
		p.ended.Store(true)
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// Stop asks the process to stop, and returns its exit status.
func (p *Process) Stop() int {
	p.ended.Store(true)
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Wait returns the exit status of a process that is ending.
func (p *Process) Wait() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// PID is the running process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Output is all that the process has printed, over all its starts.
func (p *Process) Output() string {
	data, _ := os.ReadFile(p.log)
	return string(data)
}

// report fails the test on a data race, and logs the output of a failed test.
func (p *Process) report(t testing.TB) {
	output := p.Output()
	if _, race, found := strings.Cut(output, "WARNING: DATA RACE"); found {
		t.Errorf("%s has a data race:%s", p.Name, race)
	} else if t.Failed() && output != "" {
		t.Logf("the output of %s ends:\n%s", p.Name, output[max(0, len(output)-3000):])
	}
}
