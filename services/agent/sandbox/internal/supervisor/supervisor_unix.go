//go:build unix

package supervisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"
	"time"
)

const lifelineFD = 3

func init() {
	if len(os.Args) != 3 || os.Args[1] != Arg {
		return
	}
	status, err := run(os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "skillbus: the command did not start:", err)
		status = 127
	}
	os.Exit(status)
}

// run returns the process's exit status, as a shell would give it.
func run(port string) (int, error) {
	withholdDescriptors()
	lifeline := os.NewFile(lifelineFD, "lifeline")
	if port, _ := strconv.Atoi(port); port != 0 {
		if err := sendListener(port); err != nil {
			return 0, fmt.Errorf("listening for the proxy: %w", err)
		}
	}
	var p Process
	if err := json.NewDecoder(lifeline).Decode(&p); err != nil {
		return 0, err
	}
	pid, err := syscall.ForkExec(p.Path, p.Args, &syscall.ProcAttr{
		Dir: p.Dir, Env: p.Env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", p.Path, err)
	}
	defer func() { _ = syscall.Kill(-pid, syscall.SIGKILL) }()
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		_ = syscall.Kill(-pid, syscall.SIGTERM)
		time.Sleep(GracePeriod)
		_ = syscall.Kill(-pid, syscall.SIGKILL)
	}()
	return await(pid)
}

// withholdDescriptors keeps from the process the lifeline, and any descriptor that the
// caller was itself started with.
func withholdDescriptors() {
	syscall.CloseOnExec(lifelineFD)
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > lifelineFD {
			syscall.CloseOnExec(fd)
		}
	}
}

func sendListener(port int) error {
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(fd)
	if err := syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}); err != nil {
		return err
	}
	if err := syscall.Listen(fd, syscall.SOMAXCONN); err != nil {
		return err
	}
	return syscall.Sendmsg(lifelineFD, []byte{0}, syscall.UnixRights(fd), nil, 0)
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
