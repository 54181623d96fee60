//go:build unix

package gateway

import "syscall"

// openFileLimit is how many descriptors this process may have. Go has raised it as
// far as it can.
func openFileLimit() uint64 {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return 1024
	}
	return uint64(limit.Cur) //nolint:unconvert // it is signed on FreeBSD
}
