//go:build unix && !linux

package runner

import "syscall"

// endWithRunner does nothing here, so a command outlives a killed runner.
func endWithRunner(*syscall.SysProcAttr) {}
