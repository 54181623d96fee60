//go:build unix

package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/skillbus/skillbus/services/agent/sandbox/internal/supervisor"
)

// supervision says how to start the supervisor.
type supervision struct {
	// wrapper is the sandbox's command line, if any. It gets files from descriptor 4 on.
	wrapper []string
	files   []*os.File
	// port, if set, is where the supervisor listens on the proxy's behalf.
	port    int
	process process
}

func (c Command) runUnconfined(ctx context.Context, p process) error {
	return c.supervise(ctx, supervision{process: p})
}

// supervise runs the supervisor to its end.
func (c Command) supervise(ctx context.Context, s supervision) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	lifeline, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer lifeline.Close()

	args := slices.Concat(s.wrapper, []string{self, supervisor.Arg, strconv.Itoa(s.port)})
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.Env, cmd.ExtraFiles = []string{"GOMAXPROCS=1", "GORACE=atexit_sleep_ms=0"}, append([]*os.File{theirs}, s.files...)
	// A session of its own keeps it from the terminal, where an owner may type a token.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel, cmd.WaitDelay = lifeline.Close, supervisor.GracePeriod+time.Second
	// bubblewrap dies with the thread that started it, not with the process.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return err
	}

	// If either step fails, so does the supervisor, and it prints the reason.
	if s.port != 0 {
		if listener, err := receiveListener(lifeline); err == nil {
			defer c.Proxy.serve(listener)()
		} else {
			lifeline.Close()
		}
	}
	s.process.Env = (&exec.Cmd{Env: s.process.Env}).Environ() // It keeps the last of each name.
	_ = json.NewEncoder(lifeline).Encode(s.process)
	if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
		return err
	}
	return nil // The command succeeded, and left a child holding its output.
}

// socketPair returns two connected sockets, which no child inherits by accident.
func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "lifeline")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, nil, errors.Join(err, syscall.Close(fds[1]))
	}
	return conn.(*net.UnixConn), os.NewFile(uintptr(fds[1]), "lifeline"), nil
}

func receiveListener(conn *net.UnixConn) (net.Listener, error) {
	control := make([]byte, syscall.CmsgSpace(4))
	_, n, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return nil, errors.New("the supervisor sent no socket")
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	return net.FileListener(file)
}
