//go:build !unix

package testenv

import (
	"errors"
	"os/exec"
)

// KillOnExit needs process groups. Here only a test's cleanup ends cmd.
func KillOnExit(*exec.Cmd) {}

// Pause needs Unix signals.
func (*Process) Pause() error { return errors.ErrUnsupported }

// Resume needs Unix signals.
func (*Process) Resume() error { return errors.ErrUnsupported }
