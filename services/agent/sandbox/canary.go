package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	canaryArg = "__sandbox-canary"
	// canaryPassed tells a probe that found nothing from one that never ran.
	canaryPassed = "confined"
)

func init() {
	if len(os.Args) != 4 || os.Args[1] != canaryArg {
		return
	}
	if err := probe(os.Args[2], os.Args[3]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(canaryPassed)
	os.Exit(0)
}

// Check proves that the sandbox works on this machine: a command starts in it,
// reaches what it is given, and is denied a file and two sockets that Check sets
// up. The error names the remedy.
func Check(ctx context.Context) error {
	if err := runCanary(ctx); err != nil {
		return fmt.Errorf("the sandbox does not work here: %w; %s", err, remedy)
	}
	return nil
}

func runCanary(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	dir, remove, err := TempDir()
	if err != nil {
		return err
	}
	defer remove()
	shown := filepath.Join(dir, "shown")
	if err := errors.Join(os.Mkdir(shown, 0o700), os.WriteFile(filepath.Join(dir, "hidden"), nil, 0o600)); err != nil {
		return err
	}
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer tcp.Close()
	// A socket's path is limited to about 100 bytes, so this may fail.
	if socket, err := net.Listen("unix", filepath.Join(shown, "s")); err == nil {
		defer socket.Close()
	}

	var output bytes.Buffer
	err = Command{Args: []string{self, canaryArg, dir, tcp.Addr().String()}, Needs: []string{shown}, Stdout: &output, Stderr: &output}.Run(ctx)
	switch said := strings.Join(strings.Fields(output.String()), " "); {
	case err == nil && strings.HasSuffix(said, canaryPassed):
		return nil
	case said != "":
		return errors.New(said)
	case err == nil:
		return errors.New("it started no command")
	}
	return err
}

// probe runs in the sandbox.
func probe(dir, address string) error {
	shown := filepath.Join(dir, "shown")
	switch {
	case !succeeded(os.ReadDir(shown)):
		return errors.New("a command cannot read the folder that it is given")
	case os.WriteFile("new", nil, 0o600) != nil:
		return errors.New("a command cannot write in its working folder")
	case !succeeded(http.Get(os.Getenv("HTTP_PROXY"))): //nolint:bodyclose // the process ends
		return errors.New("a command cannot reach its proxy")
	case succeeded(os.ReadFile(filepath.Join(dir, "hidden"))):
		return errors.New("a command can read a file that it is not given")
	case os.WriteFile(filepath.Join(shown, "new"), nil, 0o600) == nil:
		return errors.New("a command can write in a read-only folder")
	case succeeded(net.Dial("tcp", address)):
		return errors.New("a command can connect without its proxy")
	case succeeded(net.Dial("unix", filepath.Join(shown, "s"))):
		return errors.New("a command can connect to a Unix socket")
	}
	return nil
}

func succeeded[T any](_ T, err error) bool { return err == nil }
