// Package sandbox runs a command that reaches only the files and hosts that its
// description names. It uses bubblewrap on Linux and sandbox-exec on macOS.
//
// The first process in the sandbox is this program again, as a supervisor. It
// starts the command, and ends it when the caller cancels or dies.
package sandbox

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillbus/skillbus/services/agent/sandbox/internal/supervisor"
)

// Command describes a command and all that it may reach. Paths are absolute.
// Beyond them it can read the system's programs and libraries, and has an empty
// home and temporary folder that end with it.
type Command struct {
	// Args holds the program and its arguments.
	Args []string
	// Env is added to a minimal environment: the path, the locale and the like.
	Env []string
	// Dir is the working folder, which is writable. The default is the empty home.
	Dir string

	// Programs are others that the command starts, by name or path.
	Programs []string
	// Needs are files and folders that the caller chose, to be read. They may lie
	// in a protected folder. Like the programs, they stay read-only in one of Write.
	Needs []string
	// Read and Write are folders that somebody else asked for. One that lies in a
	// protected folder, or behind a link that a command could have made, is an error.
	Read, Write []string
	// Protected paths, which need not exist, are left out of any folder that holds
	// them. Nothing can be created in the folders on the way to one.
	Protected []string
	// Proxy is the only way to the network. If it is nil, no host is admitted.
	Proxy *Proxy

	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

type process = supervisor.Process

// Run runs the command in a sandbox, and returns once it has ended with all its
// children. When ctx ends they get SIGTERM, and two seconds later SIGKILL. The
// error is an [*exec.ExitError] if the command failed.
func (c Command) Run(ctx context.Context) error {
	program, err := findProgram(c.Args[0])
	if err != nil {
		return err
	}
	temp, remove, err := TempDir()
	if err != nil {
		return err
	}
	defer remove()
	home, tmp := filepath.Join(temp, "home"), filepath.Join(temp, "tmp")
	if c.Dir == "" {
		c.Dir = home
	}
	files, err := c.view(temp)
	if err != nil {
		return err
	}
	if err := files.makeHome(home); err != nil {
		return err
	}
	if err := os.Mkdir(tmp, 0o700); err != nil {
		return err
	}
	if c.Proxy == nil {
		c.Proxy = &Proxy{}
	}
	return c.confine(ctx, files, func(proxy net.Addr) process {
		env := slices.Concat(minimalEnv(), c.Env, c.Proxy.env(proxy), []string{"HOME=" + home, "TMPDIR=" + tmp, "PWD=" + c.Dir})
		return process{Path: program, Dir: c.Dir, Args: c.Args, Env: env}
	})
}

// RunUnconfined is Run with no sandbox. Env is the whole environment, Dir
// defaults to the caller's, and the limits are ignored.
func (c Command) RunUnconfined(ctx context.Context) error {
	program, err := exec.LookPath(c.Args[0])
	if err != nil {
		return err
	}
	return c.runUnconfined(ctx, process{Path: program, Dir: c.Dir, Args: c.Args, Env: c.Env})
}

// inherited are the variables that every command keeps, with those that start
// with LC_.
var inherited = []string{"LANG", "LANGUAGE", "TZ", "USER", "LOGNAME", "NO_COLOR"}

// certificateVariables name private certificate authorities. A command keeps
// them, and may read the files.
var certificateVariables = []string{"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}

func minimalEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(inherited, name) && !slices.Contains(certificateVariables, name) && !strings.HasPrefix(name, "LC_")
	})
	// A relative entry would find programs in the working folder.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	if self, err := os.Executable(); err == nil {
		path = append(path, filepath.Dir(self))
	}
	return append(env, "PATH="+strings.Join(path, string(filepath.ListSeparator)))
}
