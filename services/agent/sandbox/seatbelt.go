package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase lets ordinary programs start. It leaves out the keychain, the name
// resolver, Apple events and launchd, each of which acts outside the sandbox.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.version" "kern.maxfilesperproc" "kern.ngroups"
    "kern.usrstack64" "kern.secure_kernel" "kern.ipc.somaxconn" "sysctl.proc_translated" "vm.loadavg"))
(allow ipc-posix-sem)
(allow mach-lookup (global-name
  "com.apple.system.opendirectoryd.libinfo" "com.apple.system.opendirectoryd.membership"
  "com.apple.system.notification_center" "com.apple.system.logger" "com.apple.logd"
  "com.apple.bsd.dirhelper" "com.apple.trustd.agent"))
(allow file-read-metadata)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/dtracehelper") (subpath "/dev/fd"))
`

// seatbeltArgs are those of macOS's sandbox-exec. Paths go in as parameters, so
// that none can be read as a rule. Of the rules that match, the last decides.
func seatbeltArgs(files view, proxyPort int) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	fmt.Fprintf(&profile, "(allow network-outbound (remote tcp \"localhost:%d\"))\n", proxyPort)
	for i, path := range files.layers() {
		args = append(args, "-D", fmt.Sprintf("PATH%d=%s", i, path))
		if _, isHidden := files.hidden[path]; isHidden {
			fmt.Fprintf(&profile, "(deny file-read* (subpath (param \"PATH%d\")))\n", i)
			continue
		}
		write := "deny"
		if files.writable[path] {
			write = "allow"
		}
		fmt.Fprintf(&profile, "(allow file-read* file-map-executable (subpath (param \"PATH%d\")))\n", i)
		fmt.Fprintf(&profile, "(%s file-write* (subpath (param \"PATH%d\")))\n", write, i)
		fmt.Fprintf(&profile, "(deny file-write-unlink (literal (param \"PATH%d\")))\n", i)
	}
	return append(args, "-p", profile.String())
}
