//go:build unix

package runner

import (
	"os/exec"
	"runtime"
	"syscall"
)

// runAsGroup runs cmd and leaves none of its children behind. A session of its
// own also keeps it from the terminal, where an owner may type a token.
func runAsGroup(cmd *exec.Cmd) error {
	// Linux ties a child to the thread that started it, not to the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	setParentDeathSignal(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }()
	return cmd.Wait()
}
