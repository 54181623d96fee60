//go:build !linux && !darwin

package sandbox

import (
	"context"
	"fmt"
	"net"
	"runtime"
)

var systemPaths []string

const remedy = "use Linux, macOS or WSL 2"

func (Command) confine(context.Context, view, func(net.Addr) process) error {
	return fmt.Errorf("there is none for %s", runtime.GOOS)
}
