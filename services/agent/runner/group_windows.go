package runner

import (
	"os/exec"
	"strconv"
)

// runAsGroup runs cmd, and ends its children with it if it has to be ended.
func runAsGroup(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd.Run()
}
