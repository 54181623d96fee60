package sandbox

import (
	"context"
	"net"
)

// systemPaths hold programs, libraries and their settings. /System/Volumes is
// missing on purpose: it shows the whole disk again.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/opt", "/nix/store", "/private/etc", "/private/var/db/timezone", "/private/var/select",
	"/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes",
	"/Library/Apple", "/Library/Developer", "/Library/Frameworks", "/Applications/Xcode.app",
}

const remedy = "check that /usr/bin/sandbox-exec works, which it does not inside another sandbox"

func (c Command) confine(ctx context.Context, files view, describe func(proxy net.Addr) process) error {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return err
	}
	defer c.Proxy.serve(listener)()
	args := seatbeltArgs(files, listener.Addr().(*net.TCPAddr).Port)
	return c.supervise(ctx, supervision{
		wrapper: append([]string{"/usr/bin/sandbox-exec"}, args...),
		process: describe(listener.Addr()),
	})
}
