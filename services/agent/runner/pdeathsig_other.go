//go:build unix && !linux

package runner

import "syscall"

// endWithRunner has no means here: a command outlives a runner that is killed.
func endWithRunner(*syscall.SysProcAttr) {}
