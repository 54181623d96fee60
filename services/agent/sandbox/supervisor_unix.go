//go:build unix

package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// The caller and the supervisor share a socket, the lifeline. The caller sends
// the process to start, which keeps its secrets out of every command line. When
// the caller's end closes, by choice or by kill -9, the supervisor ends it.
const (
	supervisorArg = "__sandbox-supervisor"
	lifelineFD    = 3
	// gracePeriod is the time between SIGTERM and SIGKILL.
	gracePeriod = 2 * time.Second
)

// init lets any program that imports the package, a test too, be the supervisor.
func init() {
	if len(os.Args) != 3 || os.Args[1] != supervisorArg {
		return
	}
	status, err := runSupervisor(os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "skillbus: the command did not start:", err)
		status = 127
	}
	os.Exit(status)
}

// supervision says how to start the supervisor.
type supervision struct {
	// wrapper is the sandbox's command line, if any. It gets files from descriptor 4 on.
	wrapper []string
	files   []*os.File
	// listen, if set, is where the supervisor listens on the proxy's behalf.
	listen  string
	process process
}

func (c Command) runUnconfined(ctx context.Context, p process) error {
	return c.supervise(ctx, supervision{process: p})
}

// supervise is the caller's side.
func (c Command) supervise(ctx context.Context, s supervision) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	lifeline, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer lifeline.Close()

	args := slices.Concat(s.wrapper, []string{self, supervisorArg, s.listen})
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.Env, cmd.ExtraFiles = []string{"GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0"}, append([]*os.File{theirs}, s.files...)
	// A session of its own keeps it from the terminal, where an owner may type a token.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel, cmd.WaitDelay = lifeline.Close, gracePeriod+time.Second
	// bubblewrap dies with the thread that started it, not with the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return err
	}

	// If either step fails, so does the supervisor, and it prints the reason.
	if s.listen != "" {
		if listener, err := receiveListener(lifeline); err == nil {
			defer c.Proxy.serve(listener)()
		} else {
			lifeline.Close()
		}
	}
	_ = json.NewEncoder(lifeline).Encode(s.process)
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil // The command succeeded, and left a child holding its output.
}

// runSupervisor is the supervisor's side. It returns the command's exit status,
// as a shell would give it.
func runSupervisor(listen string) (int, error) {
	lifeline, err := unixConn(os.NewFile(lifelineFD, "lifeline"))
	if err != nil {
		return 0, err
	}
	if listen != "" {
		if err := sendListener(lifeline, listen); err != nil {
			return 0, err
		}
	}
	var p process
	if err := json.NewDecoder(lifeline).Decode(&p); err != nil {
		return 0, err
	}
	cmd := exec.Cmd{Path: p.Path, Args: p.Args, Dir: p.Dir, Env: p.Env} // Environ keeps the last of each name.
	pid, err := syscall.ForkExec(p.Path, p.Args, &syscall.ProcAttr{
		Dir: p.Dir, Env: cmd.Environ(), Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", p.Path, err)
	}
	defer func() { _ = syscall.Kill(-pid, syscall.SIGKILL) }()
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		_ = syscall.Kill(-pid, syscall.SIGTERM)
		time.Sleep(gracePeriod)
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}()
	return await(pid)
}

// await also reaps the orphans that a namespace's first process inherits.
func await(pid int) (int, error) {
	for {
		var status syscall.WaitStatus
		switch ended, err := syscall.Wait4(-1, &status, 0, nil); {
		case err != nil && !errors.Is(err, syscall.EINTR):
			return 0, err
		case ended == pid && status.Signaled():
			return 128 + int(status.Signal()), nil
		case ended == pid:
			return status.ExitStatus(), nil
		}
	}
}
