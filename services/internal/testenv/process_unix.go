//go:build unix

package testenv

import (
	"os/exec"
	"sync"
	"syscall"
)

// reaper leads a process group, and kills it when its standard input closes.
// Only this process holds that pipe, so the system closes it on any exit.
var reaper = sync.OnceValue(func() *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", "trap '' HUP; read _; kill -s KILL 0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, _ = cmd.StdinPipe() // cmd keeps it open
	return Fixture(cmd, cmd.Start())
})

// KillOnExit makes cmd and its children end when this process does, even by a
// panic, a timeout or kill -9. Call it before cmd starts.
func KillOnExit(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: reaper().Process.Pid}
}

// Pause freezes the process, with its connections open, until Resume.
func (p *Process) Pause() error { return p.cmd.Process.Signal(syscall.SIGSTOP) }

// Resume lets a paused process go on.
func (p *Process) Resume() error { return p.cmd.Process.Signal(syscall.SIGCONT) }
