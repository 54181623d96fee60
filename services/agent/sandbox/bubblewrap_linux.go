package sandbox

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
)

// systemPaths hold programs, libraries and their settings. /run and /var are
// missing on purpose.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt",
	"/nix/store", "/run/current-system/sw", "/home/linuxbrew/.linuxbrew",
}

const remedy = "install bubblewrap, and allow it user namespaces (on Ubuntu, with an AppArmor profile)"

// proxyAddress is in the sandbox's own network, where every port is free.
var proxyAddress = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7419}

// confine has the supervisor listen inside the sandbox and hand the socket out,
// so that the proxy accepts on it with no relay in between.
func (c Command) confine(ctx context.Context, files view, describe func(proxy net.Addr) process) error {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		return errors.New("bubblewrap's bwrap is not on the PATH")
	}
	filter, err := seccompFilter()
	if err != nil {
		return err
	}
	defer filter.Close()
	return c.supervise(ctx, supervision{
		wrapper: append([]string{bwrap}, bubblewrapArgs(files)...),
		files:   []*os.File{filter},
		port:    proxyAddress.Port,
		process: describe(proxyAddress),
	})
}

func bubblewrapArgs(files view) []string {
	args := []string{
		"--unshare-all", "--cap-drop", "ALL", "--seccomp", "4",
		// When the first process of a namespace ends, the kernel ends all the others.
		"--as-pid-1", "--die-with-parent",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp",
	}
	for _, path := range files.layers() {
		switch kind, isHidden := files.hidden[path]; {
		case kind.IsDir():
			args = append(args, "--tmpfs", path)
		case isHidden: // No device can be opened through such a mount.
			args = append(args, "--ro-bind", os.DevNull, path)
		case files.writable[path]:
			args = append(args, "--bind", path, path)
		default:
			args = append(args, "--ro-bind", path, path)
		}
	}
	for _, link := range files.looseLinks() {
		args = append(args, "--symlink", files.links[link], link)
	}
	return append(args, "--remount-ro", "/", "--chdir", "/", "--")
}
