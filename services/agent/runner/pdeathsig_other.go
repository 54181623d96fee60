//go:build unix && !linux

package runner

import "syscall"

// setParentDeathSignal does nothing here, so a command outlives a killed runner.
func setParentDeathSignal(*syscall.SysProcAttr) {}
