package sandbox

import (
	"context"
	"errors"
	"os/exec"
	"strconv"
	"time"
)

// runUnconfined ends a command's children only if it has to end the command.
func (c Command) runUnconfined(ctx context.Context, p process) error {
	cmd := exec.CommandContext(ctx, p.Path, p.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Dir, p.Env, c.Stdin, c.Stdout, c.Stderr
	cmd.WaitDelay = 2 * time.Second
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	if err := cmd.Run(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil // The command succeeded, and left a child holding its output.
}
