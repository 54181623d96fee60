package sandbox

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// seccompFilter returns a file with the filter for bubblewrap to load. It closes
// what namespaces leave open: a Unix socket in a visible folder, which even a
// read-only mount lets a process connect to, and the user's kernel keyring.
func seccompFilter() (*os.File, error) {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return nil, fmt.Errorf("there is no sandbox for %s processors", runtime.GOARCH)
	}
	program, err := bpf.Assemble(seccompRules(arch))
	if err != nil {
		return nil, err
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return r, binary.Write(w, binary.NativeEndian, program)
}

type rules = []bpf.Instruction

func seccompRules(arch uint32) rules {
	var (
		// The fields of struct seccomp_data.
		call         = rules{bpf.LoadAbsolute{Off: 0, Size: 4}}
		architecture = rules{bpf.LoadAbsolute{Off: 4, Size: 4}}
		family       = rules{bpf.LoadAbsolute{Off: 16, Size: 4}}
		socketType   = rules{bpf.LoadAbsolute{Off: 24, Size: 4}, bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: 0xf}}

		allow   = rules{bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}}
		deny    = rules{bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}}
		missing = rules{bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}}
	)
	when := func(test bpf.JumpTest, value uint32, then ...rules) rules {
		body := slices.Concat(then...)
		return append(rules{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(body))}}, body...)
	}
	is := func(value uint32, then ...rules) rules { return when(bpf.JumpEqual, value, then...) }
	const firstX32Call = 0x40000000
	return slices.Concat(
		// Other calling conventions number their calls differently.
		architecture, when(bpf.JumpNotEqual, arch, missing),
		call, when(bpf.JumpGreaterOrEqual, firstX32Call, missing),
		is(unix.SYS_SOCKET, family, is(unix.AF_INET, allow), is(unix.AF_INET6, allow), is(unix.AF_NETLINK, allow), deny),
		// One of a datagram pair could still send to a path.
		is(unix.SYS_SOCKETPAIR, socketType, is(unix.SOCK_STREAM, allow), is(unix.SOCK_SEQPACKET, allow), deny),
		// io_uring opens sockets without these calls.
		is(unix.SYS_IO_URING_SETUP, missing),
		is(unix.SYS_KEYCTL, missing), is(unix.SYS_ADD_KEY, missing), is(unix.SYS_REQUEST_KEY, missing),
		allow,
	)
}
